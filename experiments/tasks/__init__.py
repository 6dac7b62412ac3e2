"""What one run does: train a system on a corpus with a seed, and score it."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from preprocessing.counts import Counts
from preprocessing.document import Document
from preprocessing.vectors import table

Outcome = dict[str, Any]


@dataclass(frozen=True)
class Experiment:
    """A system on a corpus. Rows of tables that have the same experiment share its runs.

    `corpus` and `name` place the runs in the archive; a subclass's fields are their settings.
    """

    corpus: str
    name: str
    revision: ClassVar[int]

    @property
    def seeds(self) -> int:
        """How many runs a full table has. One means that nothing is random."""
        raise NotImplementedError

    def inputs(self) -> str:
        """A hash of everything that a run reads, after preprocessing."""
        raise NotImplementedError

    def warm_up(self) -> None:
        """Load and compile, so that a run's time is its own."""

    def run(self, seed: int) -> Outcome:
        """`documents` maps each scored document's id to its `counts` and what was `predicted`."""
        raise NotImplementedError

    def gold(self) -> Sequence[Document]:
        """The documents that a run is scored on."""
        raise NotImplementedError

    def count(self, predicted: dict[str, Any]) -> dict[str, Counts]:
        """Score predictions for every gold document."""
        raise NotImplementedError

    def scored(self, predicted: dict[str, Any]) -> dict[str, Any]:
        return {
            name: {"counts": counts, "predicted": predicted.get(name, [])}
            for name, counts in self.count(predicted).items()
        }


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def vectors_digest(name: str | None, words: Iterable[str]) -> str:
    """Covers the rows that a run can read."""
    if name is None:
        return ""
    vectors = table.load(name)
    known = sorted(word for word in set(words) if word in vectors)
    return digest(known, hashlib.sha256(vectors.rows(known).astype("<f4").tobytes()).hexdigest())
