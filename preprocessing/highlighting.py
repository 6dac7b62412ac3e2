"""Cutting a text at the edges of marked spans, so that each piece can be shown in one style."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from preprocessing.document import Span

Mark = TypeVar("Mark")


class Piece(NamedTuple):
    """`inside` are the marks that cover the piece, outermost first. `ending` end with it."""

    text: str
    inside: list
    ending: list


def pieces(text: str, within: Span, marks: Iterable[tuple[Span, Mark]]) -> Iterator[Piece]:
    """Cut the part of `text` that is `within` a span wherever a mark begins or ends."""
    opening, closing = defaultdict(list), defaultdict(list)
    for (start, end), mark in sorted(marks, key=lambda marked: (marked[0][0], -marked[0][1])):
        start, end = max(start, within[0]), min(end, within[1])
        if start < end:
            opening[start].append(mark)
            closing[end].append(mark)
    cuts = sorted({*within, *opening, *closing})
    inside: list[Mark] = []
    for start, end in zip(cuts, cuts[1:], strict=False):
        inside += opening[start]
        yield Piece(text[start:end], inside.copy(), closing[end][::-1])
        for mark in closing[end]:
            inside.remove(mark)
