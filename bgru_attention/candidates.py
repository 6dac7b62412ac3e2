"""Candidates: each bacterium with each location in its sentence; likewise in other schemas."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from bgru_attention.schema import BB, Schema, pairs
from preprocessing import analyser, trees
from preprocessing.document import Document, Entity, Sentence
from preprocessing.errors import InputError
from preprocessing.ledger import count_unlearnable
from preprocessing.tokens import gdep_tokens, sentence_tokens

MOST_PAIRS = 10_000  # In one sentence. The most in BB-event is under a hundred.


@dataclass(frozen=True)
class Mention:
    """An entity as one sentence has it: the indices of its tokens, and of their head."""

    entity: Entity
    tokens: tuple[int, ...]
    head: int


@dataclass(frozen=True, eq=False)
class Context:
    """A parsed sentence with all of its mentions, which its candidates share."""

    tokens: Sentence
    heads: list[int]
    mentions: tuple[Mention, ...]


@dataclass(frozen=True)
class Candidate:
    """In BB-event the source is the bacterium, and the target its location.

    `label` is the gold class: 0 for no relation, and n for the schema's n-th kind.
    """

    document: str
    context: Context
    source: Mention
    target: Mention
    label: int

    @property
    def pair(self) -> tuple[str, str]:
        return self.source.entity.id, self.target.entity.id


def parsed(document: Document) -> Document:
    """Parse just the sentences that hold two entities or more, unless there is a parse already."""
    if document.parse or len(document.entities) < 2:
        return document
    starts = sorted(entity.start for entity in document.entities)
    ends = sorted(entity.end for entity in document.entities)
    parse = (
        analyser.bundled().parse(document.text, tokens)
        for tokens in sentence_tokens(document, gdep_tokens)
        if bisect_left(starts, tokens[-1][1]) - bisect_right(ends, tokens[0][0]) >= 2
    )
    return replace(document, parse=tuple(parse))


def candidates(documents: Iterable[Document], schema: Schema = BB) -> list[Candidate]:
    """An entity that straddles sentences pairs in each of them, but no pair is made twice."""
    links = {link for kind in schema for link in kind.links}
    symmetric = all(kind.symmetric for kind in schema)
    found = []
    for document in map(parsed, documents):
        gold = {pair: n for n, kind in enumerate(schema, 1) for pair in pairs(document, kind)}
        seen = set()
        for context in _contexts(document):
            for source, target in _pairs(context, links, document.id):
                pair = source.entity.id, target.entity.id
                if symmetric and source.entity.spans > target.entity.spans:
                    continue
                if pair not in seen:
                    seen.add(pair)
                    found.append(Candidate(document.id, context, source, target, gold.get(pair, 0)))
    return found


def _pairs(
    context: Context, links: set[tuple[str, str]], document: str
) -> Iterator[tuple[Mention, Mention]]:
    sizes = Counter(mention.entity.type for mention in context.mentions)
    count = sum(sizes[a] * (sizes[b] - 1 if a == b else sizes[b]) for a, b in links)
    if count > MOST_PAIRS:
        raise InputError(
            f"{document}: the sentence at {context.tokens[0].start} has {count:,} pairs of "
            f"entities, over the limit of {MOST_PAIRS:,}; split it"
        )
    targets = {
        kind: [mention for mention in context.mentions if (kind, mention.entity.type) in links]
        for kind in sizes
    }
    for source in context.mentions:
        yield from ((source, t) for t in targets[source.entity.type] if t is not source)


def _contexts(document: Document) -> Iterator[Context]:
    places = [(s, t) for s, sentence in enumerate(document.parse) for t in range(len(sentence))]
    starts = [token.start for sentence in document.parse for token in sentence]
    ends = [token.end for sentence in document.parse for token in sentence]
    inside: dict[int, dict[Entity, list[int]]] = defaultdict(lambda: defaultdict(list))
    for entity in document.entities:
        for start, end in entity.spans:
            for sentence, token in places[bisect_right(ends, start) : bisect_left(starts, end)]:
                inside[sentence][entity].append(token)
    for sentence in sorted(inside):
        heads = [token.head for token in document.parse[sentence]]
        mentions = (
            Mention(entity, tuple(tokens), trees.head_of(heads, tokens))
            for entity, tokens in inside[sentence].items()
        )
        yield Context(document.parse[sentence], heads, tuple(mentions))


def count_losses(documents: Sequence[Document], schema: Schema, name: str, remedy: str) -> None:
    """Count aloud the relations that no candidate has. Refuse a corpus if that is most."""
    total = len({(d.id, r.type, r.source, r.target) for d in documents for r in d.relations})
    lost = max(total - sum(bool(c.label) for c in candidates(documents, schema)), 0)
    count_unlearnable(name, lost, total, "relations", "cross sentences or share their pair", remedy)
