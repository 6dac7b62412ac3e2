"""The one model of annotated text. Offsets count characters, and exclude their end."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from preprocessing.errors import InputError

Span = tuple[int, int]
BREAK = re.compile(r"[\t\n-\r\x1c-\x1e\x85\u2028\u2029]")  # A tab, or what ends a line in Python.
LONGEST_DOCUMENT = 10_000_000


class Entity(NamedTuple):
    """A mention. It has several spans when it is discontinuous, and a confidence when predicted."""

    id: str
    type: str
    spans: tuple[Span, ...]
    confidence: float | None = None

    @property
    def start(self) -> int:
        return min(start for start, _ in self.spans)

    @property
    def end(self) -> int:
        return max(end for _, end in self.spans)


class Relation(NamedTuple):
    """A directed link between two entities, given by their ids."""

    type: str
    source: str
    target: str
    roles: tuple[str, str] = ("Arg1", "Arg2")
    confidence: float | None = None


class Token(NamedTuple):
    """A token with GDep's analysis. `head` indexes its sentence from 0, and is -1 at a root."""

    start: int
    end: int
    text: str
    stem: str
    chunk: str
    pos: str
    entity: str
    head: int = -1
    label: str = "DEP"


Sentence = tuple[Token, ...]


@dataclass(frozen=True)
class Document:
    """A text with what its corpus says of it.

    `equivalences` are gold classes of entity ids, for scoring only. `sentences` is empty unless
    the corpus itself comes split into sentences, and `parse` unless the text has been analysed.
    `entities_given` says that an .a1 file listed them, even if it listed none. `tokens` are those
    of a corpus that comes tokenised. They are written out again, but no model reads them.
    """

    id: str
    text: str
    entities: tuple[Entity, ...] = ()
    relations: tuple[Relation, ...] = ()
    equivalences: tuple[tuple[str, ...], ...] = ()
    sentences: tuple[Span, ...] = ()
    parse: tuple[Sentence, ...] = ()
    entities_given: bool = field(default=False, compare=False)
    tokens: tuple[Span, ...] = ()

    def mention(self, entity: Entity) -> str:
        return covered_text(self.text, entity.spans)


def covered_text(text: str, spans: tuple[Span, ...]) -> str:
    return " ".join(text[start:end] for start, end in spans)


def one_line(text: str) -> str:
    """`text` with a space for each tab and line break, so that its offsets still hold."""
    return BREAK.sub(" ", text)


def squeeze(text: str) -> str:
    return "".join(text.split())


def joined_spans(text: str, spans: tuple[Span, ...]) -> tuple[Span, ...]:
    """Join the fragments that have only white space between them, as brat's lines of one span."""
    joined = [spans[0]]
    for start, end in spans[1:]:
        first, stop = joined[-1]
        if stop <= start and not text[stop:start].strip():
            joined[-1] = (first, end)
        else:
            joined.append((start, end))
    return tuple(joined)


def with_entities(document: Document, entities: Iterable[Entity]) -> Document:
    """The document with just these of its entities, and the links between them."""
    kept = tuple(entities)
    ids = {entity.id for entity in kept}
    relations = (r for r in document.relations if r.source in ids and r.target in ids)
    classes = (tuple(name for name in names if name in ids) for names in document.equivalences)
    return replace(
        document,
        entities=kept,
        relations=tuple(relations),
        equivalences=tuple(names for names in classes if len(names) > 1),
    )


def check_length(document: Document) -> None:
    """Refuse a document that is too long to tokenise."""
    if len(document.text) > LONGEST_DOCUMENT:
        raise InputError(
            f"{document.id}: over the limit of {LONGEST_DOCUMENT:,} characters; split it"
        )


def span_fault(text: str, spans: tuple[Span, ...], mention: str) -> str | None:
    """Why `spans` do not mark `mention` in `text`, or None if they do.

    Published corpora respace their mentions and blank out their quotes, so neither counts.
    """
    for start, end in spans:
        if not 0 <= start < end <= len(text):
            return f"offsets {start} to {end} are not a span of a text of {len(text)} characters"
    covered = covered_text(text, spans)
    if squeeze(covered).replace('"', "") != squeeze(mention).replace('"', ""):
        return f"the offsets cover {covered[:80]!r}, but the annotation says {mention[:80]!r}"
    return None
