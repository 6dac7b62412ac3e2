"""Checking annotations against their text. Every reader of offsets ends here."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from preprocessing.document import Document, Entity, joined_spans, span_fault, with_entities
from preprocessing.errors import InputError
from preprocessing.ledger import Ledger


class Mark(NamedTuple):
    """A line of a file says that an entity's spans cover `mention`."""

    file: object
    line: int
    entity: Entity
    mention: str

    def fault(self, text: str) -> str | None:
        return span_fault(text, self.entity.spans, self.mention)


def type_name(given: object) -> str:
    """A type or a role as one word, which every format can hold."""
    if given is None or not (name := "_".join(str(given).split())):
        raise ValueError("a type or role is empty")
    return name


def best_reading(readings: Sequence[str], marks: Sequence[Mark]) -> str:
    """The first reading of a text that the marks fit best.

    Saving a file can add white space that its offsets never counted, so there may be two readings.
    """
    if len(set(readings)) == 1:
        return readings[0]
    return min(readings, key=lambda text: sum(bool(mark.fault(text)) for mark in marks))


def with_marks(document: Document, marks: Sequence[Mark], ledger: Ledger) -> Document:
    """Add the marks' entities. One that is skipped as a mismatch takes its relations with it."""
    entities = list(document.entities)
    for mark in marks:
        fault = mark.fault(document.text)
        if not fault:
            spans = joined_spans(document.text, mark.entity.spans)
            entities.append(mark.entity._replace(spans=spans))
        elif ledger.keeps_mismatch(InputError.at(mark.file, mark.line, fault)):
            entities.append(mark.entity)
    if len(entities) == len(document.entities) + len(marks):
        return replace(document, entities=tuple(entities))
    checked = with_entities(document, entities)
    lost = len(document.relations) - len(checked.relations)
    ledger.note("Skipped relations of those annotations", document.id, lost)
    return checked
