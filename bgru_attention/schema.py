"""Which relations there are, and which types of entity each one links."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from preprocessing.document import Document


class Kind(NamedTuple):
    """A type of relation. `links` are the (source, target) entity types that it may have.

    If it is `symmetric`, two entities make one pair, whose source is the first in the text.
    """

    type: str
    roles: tuple[str, str]
    links: tuple[tuple[str, str], ...]
    symmetric: bool = False


Schema = tuple[Kind, ...]  # Class 0 is "no relation", and class n is the n-th kind.

LIVES_IN = Kind(
    "Lives_In", ("Bacteria", "Location"), (("Bacteria", "Geographical"), ("Bacteria", "Habitat"))
)
BB: Schema = (LIVES_IN,)
_BACTERIA = ("Bacteria", "Microorganism", "Bacterium")  # In the tasks of 2016, 2019 and 2011.


def entity_types(schema: Schema) -> dict[str, str]:
    """Each type of entity that a schema can link, with the schema's own name for it."""
    own = {name: name for kind in schema for link in kind.links for name in link}
    bacteria = next((name for name in _BACTERIA if name in own), None)
    return (dict.fromkeys(_BACTERIA, bacteria) if bacteria else {}) | own


def with_its_type_names(document: Document, schema: Schema) -> Document:
    """The document with its entities' types named as the schema names them."""
    names = entity_types(schema)
    entities = (e._replace(type=names.get(e.type, e.type)) for e in document.entities)
    return replace(document, entities=tuple(entities))


def pairs(document: Document, kind: Kind) -> list[tuple[str, str]]:
    """(source, target) of each relation of a kind, whichever order its roles were written in."""
    first, second = kind.roles
    reversed_roles = (second, first) if first != second else None
    return [
        (r.target, r.source) if r.roles == reversed_roles else (r.source, r.target)
        for r in document.relations
        if r.type == kind.type
    ]


def of(documents: Iterable[Document]) -> Schema:
    """The schema that an annotated corpus shows."""
    kinds: dict[str, Kind] = {}
    links: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for document in documents:
        types = {entity.id: entity.type for entity in document.entities}
        for name, roles in dict.fromkeys((r.type, r.roles) for r in document.relations):
            kind = kinds.setdefault(name, Kind(name, roles, ()))
            links[kind.type] |= {(types[a], types[b]) for a, b in pairs(document, kind)}
    return tuple(kinds[name]._replace(links=tuple(sorted(links[name]))) for name in sorted(kinds))


def joined(first: Schema, second: Schema) -> Schema:
    """The first schema, and then the kinds whose type only the second has."""
    types = {kind.type for kind in first}
    return first + tuple(kind for kind in second if kind.type not in types)
