"""The parts of the report that quote a corpus: attention weights, misses and false alarms."""

from collections.abc import Sequence
from typing import NamedTuple

from preprocessing import highlighting
from preprocessing.document import Document, Entity, Span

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
