"""The parts of the report that quote a corpus: attention weights, misses and false alarms."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bgru_attention import scorer
from bgru_attention.candidates import candidates
from bgru_attention.instances import ENTITY_1, ENTITY_2, instance
from bgru_attention.settings import Settings
from experiments.records import Record
from experiments.tasks.entities import as_entities
from preprocessing.document import Document, Entity, Span
from preprocessing.sentences import sentences_of

MISS, FALSE_ALARM = "miss", "false alarm"


class Path(NamedTuple):
    """`words` are (text, attention weight, role)."""

    document: str
    words: list[tuple[str, float, str]]
    gold: bool
    predicted: bool


class Mistake(NamedTuple):
    """`pieces` are the sentence's (text, role); a role is `first`, `second` or empty."""

    kind: str
    document: str
    detail: str
    pieces: list[tuple[str, str]]


def attention(documents: Sequence[Document], record: Record, settings: Settings) -> Iterator[Path]:
    by_id = {document.id: document for document in documents}
    for candidate in candidates(documents):
        name, item = candidate.document, instance(candidate, settings)
        mention = by_id[name].mention
        shown = {
            ENTITY_1: (mention(candidate.source.entity), "first"),
            ENTITY_2: (mention(candidate.target.entity), "second"),
        }
        weights = record["attention"][" ".join((name, *candidate.pair))]
        words = []
        for word, node, weight in zip(item.words, item.nodes, weights, strict=True):
            text, role = shown.get(word, (candidate.sentence[node].text, ""))
            words.append((text, weight, role))
        yield Path(
            name,
            words,
            bool(candidate.label),
            list(candidate.pair) in record["documents"][name]["predicted"],
        )


def _in_context(
    document: Document, sentences: Sequence[Span], first: Entity, second: Sequence[Entity]
) -> list[tuple[str, str]]:
    """The sentences that hold the entities, cut at the entities' edges."""
    marks = [(span, "first") for span in first.spans] + [
        (s, "second") for e in second for s in e.spans
    ]
    pieces: list[tuple[str, str]] = []
    for start, end in sentences:
        if edges := {at for (a, b), _ in marks if a < end and b > start for at in (a, b)}:
            cuts = sorted({start, end} | {at for at in edges if start < at < end})
            pieces += [(" … ", "")] * bool(pieces)
            for a, b in zip(cuts, cuts[1:], strict=False):
                roles = dict.fromkeys(role for span, role in marks if span[0] <= a and b <= span[1])
                pieces.append((document.text[a:b], " ".join(roles)))
    return pieces


def event_mistakes(documents: Sequence[Document], record: Record) -> Iterator[Mistake]:
    """An event is matched through `Equiv`, as in the score."""
    for document in documents:
        entities, classes = {e.id: e for e in document.entities}, scorer.classes_of(document)
        sentences = [(sentence[0].start, sentence[-1].end) for sentence in document.parse]
        gold, predicted = scorer.events(document), record["documents"][document.id]["predicted"]
        reachable = {candidate.pair for candidate in candidates([document])}
        for kind, pairs, others in ((MISS, gold, predicted), (FALSE_ALARM, predicted, gold)):
            matched = {(classes[b], classes[at]) for b, at in others}
            for b, at in pairs:
                if (classes[b], classes[at]) not in matched:
                    detail = "Lives_In" if (b, at) in reachable else "Lives_In, across sentences"
                    pieces = _in_context(document, sentences, entities[b], [entities[at]])
                    yield Mistake(kind, document.id, detail, pieces)


def entity_mistakes(documents: Sequence[Document], record: Record) -> Iterator[Mistake]:
    """Each is shown with whatever the other side has at that place."""
    for document in documents:
        sentences, gold = sentences_of(document), document.entities
        predicted = as_entities(record["documents"][document.id]["predicted"])
        for kind, own, others, side in (
            (MISS, gold, predicted, "predicted"),
            (FALSE_ALARM, predicted, gold, "gold"),
        ):
            for e in own:
                near = [o for o in others if o.start < e.end and e.start < o.end]
                if not any((o.type, o.spans) == (e.type, e.spans) for o in near):
                    detail = e.type + "".join(f"; {side}: {o.type}" for o in near)
                    yield Mistake(
                        kind, document.id, detail, _in_context(document, sentences, e, near)
                    )
