"""The parts of the report that quote a corpus: attention weights, misses and false alarms."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bgru_attention import scorer
from bgru_attention.schema import Schema, pairs
from preprocessing import highlighting
from preprocessing.document import Document, Entity, Span
from preprocessing.sentences import sentences_of

MISS, FALSE_ALARM = "miss", "false alarm"


class Attended(NamedTuple):
    """A candidate's `words`, as (text, attention weight, role), and what became of it."""

    document: str
    words: list[tuple[str, float, str]]
    gold: bool
    predicted: bool


class Mistake(NamedTuple):
    """`pieces` are the sentence's (text, role); a role is `first`, `second`, both or neither."""

    kind: str
    document: str
    detail: str
    pieces: list[tuple[str, str]]


def in_context(
    document: Document, sentences: Sequence[Span], first: Entity, second: Sequence[Entity]
) -> list[tuple[str, str]]:
    """The sentences that hold the entities, cut at the entities' edges."""
    marks = [(span, "first") for span in first.spans]
    marks += [(span, "second") for entity in second for span in entity.spans]
    quoted: list[tuple[str, str]] = []
    for start, end in sentences:
        if any(a < end and start < b for (a, b), _ in marks):
            if quoted:
                quoted.append((" … ", ""))
            pieces = highlighting.pieces(document.text, (start, end), marks)
            quoted += [(piece.text, " ".join(sorted(set(piece.inside)))) for piece in pieces]
    return quoted


def entity_mistakes(document: Document, predicted: Sequence[Entity]) -> Iterator[Mistake]:
    """Each is shown with whatever the other side has at that place."""
    sentences, gold = sentences_of(document), document.entities
    sides = ((MISS, gold, predicted, "predicted"), (FALSE_ALARM, predicted, gold, "gold"))
    for kind, own, others, other_side in sides:
        right = {(other.type, other.spans) for other in others}
        for entity in own:
            if (entity.type, entity.spans) not in right:
                near = [o for o in others if o.start < entity.end and entity.start < o.end]
                detail = entity.type + "".join(f"; {other_side}: {o.type}" for o in near)
                pieces = in_context(document, sentences, entity, near)
                yield Mistake(kind, document.id, detail, pieces)


def relation_mistakes(document: Document, predicted: Document, kinds: Schema) -> Iterator[Mistake]:
    """Between the document's own entities. As in the score, `Equiv` makes a match."""
    entities = {entity.id: entity for entity in document.entities}
    classes = scorer.classes_of(document)
    sentences = [(s[0].start, s[-1].end) for s in document.parse] or sentences_of(document)
    for kind in kinds:
        gold, ours = pairs(document, kind), pairs(predicted, kind)
        for fault, own, others in ((MISS, gold, ours), (FALSE_ALARM, ours, gold)):
            matched = {(classes[source], classes[target]) for source, target in others}
            for source, target in own:
                if (classes[source], classes[target]) not in matched:
                    first, second = entities[source], entities[target]
                    start, end = max(first.start, second.start), min(first.end, second.end)
                    within = any(a < end and start < b for a, b in sentences)
                    detail = kind.type if within else f"{kind.type}, across sentences"
                    pieces = in_context(document, sentences, first, [second])
                    yield Mistake(fault, document.id, detail, pieces)
