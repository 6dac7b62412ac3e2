"""What one run does: train a system on a corpus with a seed, and score it."""

import hashlib
import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar

from experiments.corpora.registry import CORPORA, Corpus, Given
from preprocessing.counts import Counts
from preprocessing.document import Document
from preprocessing.settings import Changes
from preprocessing.vectors import table
from theano_backend import engines

Outcome = dict[str, Any]


@dataclass(frozen=True)
class Experiment:
    """A system on a corpus. Rows of tables that have the same experiment share its runs.

    `corpus` and `name` place the runs in the archive. A subclass's fields are their settings, and
    are signed unless `unsigned` names them. One that `describes` its corpus scores nothing.
    `measures` names the figures that its runs may keep beside any scores.

    given: where the user keeps a private corpus, which is no part of a run's record.
    planned: how many seeds the design has, where that is not `seeds`.
    """

    corpus: str
    name: str
    given: Given = field(default=None, kw_only=True)
    planned: int | None = field(default=None, kw_only=True, compare=False)
    revision: ClassVar[int]
    unsigned: ClassVar[tuple[str, ...]] = ("name", "given", "planned")
    predicts: ClassVar[str]  # Entities or relations.
    describes: ClassVar[bool] = False
    runs_alone: ClassVar[bool] = False  # Even on a GPU, where seeds would share their steps.
    measures: ClassVar[tuple[str, ...]] = ()

    def __str__(self) -> str:
        return f"{self.corpus}/{self.name}"

    @property
    def about_corpus(self) -> Corpus:
        return CORPORA[self.corpus]

    @property
    def scored_on(self) -> str:
        """The split that its scores are of, if it has any."""
        return ""

    @property
    def seeds(self) -> int:
        """How many runs a table has by default, unless fewer are planned.

        One means that nothing is random.
        """
        return 1

    def settings(self) -> dict[str, Any]:
        """Every setting that changes a result."""
        return {name: value for name, value in asdict(self).items() if name not in self.unsigned}

    def choices(self) -> dict[str, Any]:
        """The settings that `--set` can change, with their values."""
        return {}

    def idle_choices(self) -> set[str]:
        """Those of them that have no effect, given the others."""
        return set()

    def with_choices(self, changes: Changes) -> "Experiment":
        """The experiment with those of the changes that are among its choices."""
        return self

    def check(self) -> None:
        """Refuse a user's corpus that this experiment could not learn from or be scored on."""

    def settings_from_format_1(self, stored: dict[str, Any]) -> dict[str, Any]:
        """The settings of a run record of format 1, as `settings` would give them."""
        return stored

    def inputs(self) -> str:
        """A hash of everything that a run reads, after preprocessing."""
        raise NotImplementedError

    def warm_up(self) -> None:
        """Load and compile, so that a run's time is its own."""

    def run(self, seed: int) -> Outcome:
        """Do one run. Its `documents` map each id to its `counts` and what was `predicted`."""
        raise NotImplementedError

    def gold(self) -> Sequence[Document]:
        """The documents that a run is scored on."""
        raise NotImplementedError

    def count(self, predicted: dict[str, Any]) -> dict[str, Counts]:
        """Score predictions for every gold document."""
        raise NotImplementedError

    def count_parts(self, predicted: dict[str, Any]) -> dict[str, dict[str, Counts]]:
        """For each document, the counts of each named part of its annotations, such as a type."""
        return {}

    def annotated(self, document: Document, predicted: Any) -> Document:
        """A gold document with a run's predictions in place of the annotations that they are of."""
        raise NotImplementedError

    def scored(self, predicted: dict[str, Any]) -> dict[str, Any]:
        """Each gold document's entry in a record."""
        parts, entries = self.count_parts(predicted), {}
        for name, counts in self.count(predicted).items():
            entry = {"counts": list(counts), "predicted": predicted.get(name, [])}
            if name in parts:
                entry["parts"] = {part: list(some) for part, some in parts[name].items()}
            if (article := self.about_corpus.article_of(name)) != name:
                entry["article"] = article
            entries[name] = entry
        return entries

    def faults(self, outcome: Outcome) -> Iterator[str]:
        """Score a stored run's predictions again, and name whatever differs."""
        stored = outcome["documents"]
        try:
            again = self.scored({name: entry["predicted"] for name, entry in stored.items()})
        except (KeyError, TypeError, ValueError) as error:
            yield f"a prediction is malformed, or names no entity ({error!r})"
            return
        for name in sorted(again.keys() ^ stored.keys()):
            yield f"the document {name} is in only one of the run and the corpus"
        for name in sorted(again.keys() & stored.keys()):
            for key in ("counts", "parts"):
                found, archived = again[name].get(key), stored[name].get(key)
                if archived is not None and found != archived:
                    yield f"{name} scores {found} (TP, FP, FN), not {archived}"
                    break


def run_clock() -> Callable[[], float]:
    """Processor time or, where an engine uses every core or a GPU, wall time."""
    return time.perf_counter if engines.current().fixed_shapes else time.process_time


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def vectors_digest(name: str | None, words: Iterable[str]) -> str:
    """A hash of the rows that a run can read. A user's table must have some."""
    if name is None:
        return ""
    vectors, distinct = table.load(name), set(words)
    if name not in table.BUNDLED:
        table.check_coverage(name, distinct)
    known = sorted(word for word in distinct if word in vectors)
    return digest(known, hashlib.sha256(vectors.rows(known).astype("<f4").tobytes()).hexdigest())
