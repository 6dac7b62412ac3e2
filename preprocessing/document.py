"""The one model of annotated text. Offsets count characters, and exclude their end."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

Span = tuple[int, int]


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
    `entities_given` says that an .a1 file listed them, even if it listed none.
    """

    id: str
    text: str
    entities: tuple[Entity, ...] = ()
    relations: tuple[Relation, ...] = ()
    equivalences: tuple[tuple[str, ...], ...] = ()
    sentences: tuple[Span, ...] = ()
    parse: tuple[Sentence, ...] = ()
    entities_given: bool = field(default=False, compare=False)

    def mention(self, entity: Entity) -> str:
        return covered_text(self.text, entity.spans)


def covered_text(text: str, spans: tuple[Span, ...]) -> str:
    return " ".join(text[start:end] for start, end in spans)


def one_line(text: str) -> str:
    """`text` with a space for each tab and line break, so that its offsets still hold."""
    return re.sub(r"[\t\n\r]", " ", text)


def squeeze(text: str) -> str:
    return "".join(text.split())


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
