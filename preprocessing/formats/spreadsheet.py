"""CSV that is safe to open in a spreadsheet: a row an entity, or a row a relation."""

import csv
import io
import re
from collections.abc import Iterable

from preprocessing.document import Document, Entity, one_line
from preprocessing.messages import printable

_NUMBER = re.compile(r"[-+]?\d[\d,]*(\.\d+)?%?")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_ENTITY_COLUMNS = ("start", "end", "type", "text")


def _cell(value: object) -> str:
    """A spreadsheet would run a cell that begins like a formula; an apostrophe keeps it text."""
    text = printable(one_line("" if value is None else str(value)))
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def render_rows(rows: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return stream.getvalue()


ENTITY_HEAD = render_rows([["document", *_ENTITY_COLUMNS, "confidence"]])
_END_COLUMNS = [f"{end}_{column}" for end in ("source", "target") for column in _ENTITY_COLUMNS]
RELATION_HEAD = render_rows([["document", "type", *_END_COLUMNS, "confidence"]])


def _described(document: Document, entity: Entity) -> list[object]:
    return [entity.start, entity.end, entity.type, " ".join(document.mention(entity).split())]


def render_entities(document: Document) -> str:
    return render_rows(
        [document.id, *_described(document, entity), entity.confidence]
        for entity in document.entities
    )


def render_relations(document: Document) -> str:
    cells = {entity.id: _described(document, entity) for entity in document.entities}
    return render_rows(
        [document.id, r.type, *cells[r.source], *cells[r.target], r.confidence]
        for r in document.relations
    )


def related(document: Document) -> list[Entity]:
    """The entities that a row of relations shows."""
    ids = {name for relation in document.relations for name in (relation.source, relation.target)}
    return [entity for entity in document.entities if entity.id in ids]
