"""Candidates: each bacterium with each location in its sentence; likewise in other schemas."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from bgru_attention.schema import BB, LIVES_IN, Schema, pairs
from preprocessing import trees
from preprocessing.document import Document, Entity, Relation, Sentence


@dataclass(frozen=True)
class Mention:
    """An entity as one sentence has it: the indices of its tokens, and of their head."""

    entity: Entity
    tokens: tuple[int, ...]
    head: int


@dataclass(frozen=True)
class Candidate:
    """In BB-event the source is the bacterium, and the target its location.

    `others` are all of the sentence's mentions. `label` is the gold class, or 0 without any gold.
    """

    document: str
    sentence: Sentence
    source: Mention
    target: Mention
    others: tuple[Mention, ...]
    label: int

    @property
    def heads(self) -> list[int]:
        return [token.head for token in self.sentence]

    @property
    def pair(self) -> tuple[str, str]:
        return self.source.entity.id, self.target.entity.id


def candidates(documents: Iterable[Document], schema: Schema = BB) -> list[Candidate]:
    """An entity that straddles sentences pairs in each of them, but no pair is made twice."""
    links = {link for kind in schema for link in kind.links}
    found = []
    for document in documents:
        gold = {pair: n for n, kind in enumerate(schema, 1) for pair in pairs(document, kind)}
        seen = set()
        for sentence, mentions in _mentions(document):
            for a, b in permutations(mentions, 2):
                pair = a.entity.id, b.entity.id
                if (a.entity.type, b.entity.type) in links and pair not in seen:
                    seen.add(pair)
                    label = gold.get(pair, 0)
                    found.append(Candidate(document.id, sentence, a, b, mentions, label))
    return found


def _mentions(document: Document) -> Iterator[tuple[Sentence, tuple[Mention, ...]]]:
    places = [(s, t) for s, sentence in enumerate(document.parse) for t in range(len(sentence))]
    starts = [token.start for sentence in document.parse for token in sentence]
    ends = [token.end for sentence in document.parse for token in sentence]
    inside: dict[int, dict[Entity, list[int]]] = defaultdict(lambda: defaultdict(list))
    for entity in document.entities:
        for start, end in entity.spans:
            for s, t in places[bisect_right(ends, start) : bisect_left(starts, end)]:
                inside[s][entity].append(t)
    for s in sorted(inside):
        heads = [token.head for token in document.parse[s]]
        mentions = (Mention(e, tuple(t), trees.head_of(heads, t)) for e, t in inside[s].items())
        yield document.parse[s], tuple(mentions)


def with_events(document: Document, predicted: Iterable[Sequence[str]]) -> Document:
    """The document with these Lives_In pairs, and none of its gold."""
    events = tuple(Relation(LIVES_IN.type, b, at, LIVES_IN.roles) for b, at in predicted)
    return replace(document, relations=events, equivalences=())
