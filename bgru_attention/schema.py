"""Which relations there are, and which types of entity each one links."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from preprocessing.document import Document


class Kind(NamedTuple):
    """A type of relation. `links` are the (source, target) entity types that it may have."""

    type: str
    roles: tuple[str, str]
    links: tuple[tuple[str, str], ...]


Schema = tuple[Kind, ...]  # Class 0 is "no relation", and class n is the n-th kind.

LIVES_IN = Kind(
    "Lives_In", ("Bacteria", "Location"), (("Bacteria", "Geographical"), ("Bacteria", "Habitat"))
)
BB: Schema = (LIVES_IN,)


def pairs(document: Document, kind: Kind) -> list[tuple[str, str]]:
    """(source, target) of each relation of a kind, whichever order its roles were written in."""
    return [
        (r.target, r.source) if r.roles == kind.roles[::-1] != kind.roles else (r.source, r.target)
        for r in document.relations
        if r.type == kind.type
    ]


def of(documents: Iterable[Document]) -> Schema:
    """The schema that an annotated corpus shows."""
    kinds: dict[str, Kind] = {}
    links: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for document in documents:
        types = {entity.id: entity.type for entity in document.entities}
        for name in dict.fromkeys((r.type, r.roles) for r in document.relations):
            kind = kinds.setdefault(name[0], Kind(*name, ()))
            links[kind.type] |= {(types[a], types[b]) for a, b in pairs(document, kind)}
    return tuple(kinds[name]._replace(links=tuple(sorted(links[name]))) for name in sorted(kinds))
