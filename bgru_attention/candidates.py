"""Candidates: every bacterium with every location in its sentence."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from preprocessing import trees
from preprocessing.document import Document, Entity, Relation, Sentence

EVENT = "Lives_In"
ROLES = ("Bacteria", "Location")
BACTERIA = ("Bacteria",)
LOCATIONS = ("Habitat", "Geographical")


@dataclass(frozen=True)
class Mention:
    """An entity as one sentence has it: the indices of its tokens, and of their head."""

    entity: Entity
    tokens: tuple[int, ...]
    head: int


@dataclass(frozen=True)
class Candidate:
    """`others` are all of the sentence's mentions. `label` is False wherever there is no gold."""

    document: str
    sentence: Sentence
    bacterium: Mention
    location: Mention
    others: tuple[Mention, ...]
    label: bool

    @property
    def heads(self) -> list[int]:
        return [token.head for token in self.sentence]

    @property
    def pair(self) -> tuple[str, str]:
        return self.bacterium.entity.id, self.location.entity.id


def candidates(documents: Iterable[Document]) -> list[Candidate]:
    """An entity that straddles sentences pairs in each of them, but no pair is made twice."""
    found = []
    for document in documents:
        gold = {(r.source, r.target) for r in document.relations if r.type == EVENT}
        seen = set()
        for sentence, mentions in _mentions(document):
            bacteria = [m for m in mentions if m.entity.type in BACTERIA]
            locations = [m for m in mentions if m.entity.type in LOCATIONS]
            for bacterium, location in product(bacteria, locations):
                if (pair := (bacterium.entity.id, location.entity.id)) not in seen:
                    seen.add(pair)
                    label = pair in gold
                    found.append(
                        Candidate(document.id, sentence, bacterium, location, mentions, label)
                    )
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


def with_events(document: Document, pairs: Iterable[Sequence[str]]) -> Document:
    """The document with these predicted pairs, and none of its gold."""
    events = tuple(Relation(EVENT, bacterium, location, ROLES) for bacterium, location in pairs)
    return replace(document, relations=events, equivalences=())
