"""The one count of all that a command skips, cannot keep, or fails to read."""

from collections import Counter, defaultdict
from typing import Literal

from preprocessing.errors import InputError
from preprocessing.messages import say

_EXAMPLES = 5


class Ledger:
    """Readers, models and writers note their losses here. Leaving a `with` block prints them.

    `mismatches` says what becomes of an annotation whose offsets do not cover its text. With
    `go_on`, a file or a document that cannot be read is named at the end, after the rest.
    """

    def __init__(
        self, mismatches: Literal["refuse", "skip", "keep"] = "refuse", go_on: bool = False
    ) -> None:
        self.counts: Counter[str] = Counter()
        self.failures: list[InputError] = []
        self.wrong_offsets: list[InputError] = []
        self._examples: dict[str, dict[str, None]] = defaultdict(dict)
        self._mismatches = mismatches
        self._go_on = go_on

    def note(self, what: str, example: object = "", count: int = 1) -> None:
        """Add to the count of `what`, a phrase such as "Skipped attributes"."""
        if not count:
            return
        self.counts[what] += count
        if example and len(self._examples[what]) <= _EXAMPLES:
            self._examples[what][str(example)] = None

    def keeps_mismatch(self, error: InputError) -> bool:
        """Count or refuse an annotation that does not match its text. Return whether it stays."""
        if self._mismatches == "refuse":
            raise InputError(f"{error}; mend it, or give --skip-mismatches to leave it out")
        if self._mismatches == "skip":
            self.note("Skipped annotations that do not match their text", error)
            return False
        self.note("Annotations that do not match their text, read by their offsets alone", error)
        self.wrong_offsets.append(error)
        return True

    def correct(self, error: InputError) -> None:
        """Count a known mistake of a published corpus, which its reader has mended."""
        self.note("Corrected offsets", error)
        self.wrong_offsets.append(error)

    def fail(self, error: InputError) -> None:
        """Raise the error of one file or document, or keep it for the end."""
        if not self._go_on:
            raise error
        self.failures.append(error)

    def failure(self, outcome: str) -> InputError:
        """One error that names every failure, and says what became of the rest."""
        heading = f"{len(self.failures)} of the files or documents could not be used; {outcome}."
        return InputError("\n".join([heading, *map(str, self.failures)]))

    def lines(self) -> list[str]:
        lines = []
        for what, count in self.counts.items():
            examples = list(self._examples[what])
            if len(examples) > _EXAMPLES:
                examples[_EXAMPLES:] = ["and others"]
            where = f" ({'; '.join(examples)})" if examples else ""
            lines.append(f"{what}: {count}{where}")
        return lines

    def __enter__(self) -> "Ledger":
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        if raised in (None, InputError):
            for line in self.lines():
                say(line)
        if raised is None and self.failures:
            raise self.failure("the others were written")


def count_unlearnable(name: str, lost: int, total: int, what: str, cause: str, remedy: str) -> None:
    """Count aloud the annotations that a model cannot learn. Refuse a corpus if that is most."""
    if lost > total / 2:
        raise InputError(
            f"{name}: {lost:,} of its {total:,} {what} {cause}, so the model could not learn "
            f"them; {remedy}"
        )
    with Ledger() as ledger:
        ledger.note(f"{what.capitalize()} that cannot be learned, since they {cause}", count=lost)
