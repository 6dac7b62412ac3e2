"""Checking annotations' offsets against their text."""

from collections.abc import Sequence
from typing import NamedTuple

from preprocessing.document import Span, span_fault
from preprocessing.errors import Faults, InputError, report


class Mark(NamedTuple):
    """A line of a file says that `spans` cover `mention`."""

    file: object
    line: int
    spans: tuple[Span, ...]
    mention: str


def fitting(readings: Sequence[str], marks: Sequence[Mark], faults: Faults) -> str:
    """The first reading of a text that the marks fit best. Any that do not fit it are reported.

    Saving a file can add white space that its offsets never counted, so there may be two readings.
    """

    def errors(text: str) -> list[InputError]:
        causes = ((mark, span_fault(text, mark.spans, mark.mention)) for mark in marks)
        return [InputError.at(mark.file, mark.line, cause) for mark, cause in causes if cause]

    tried = {text: errors(text) for text in dict.fromkeys(readings)}
    best = min(tried, key=lambda text: len(tried[text]))
    for error in tried[best]:
        report(error, faults)
    return best
