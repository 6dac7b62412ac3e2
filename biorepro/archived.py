"""The archive's rows and corpora, by the names that `compare` and `export` take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from experiments import papers
from experiments.analysis import manifest
from experiments.corpora.registry import CORPORA
from experiments.runs.archive import Archive
from experiments.runs.experiment import Experiment
from experiments.runs.records import Record
from preprocessing.document import Document
from preprocessing.errors import InputError


@dataclass(frozen=True)
class ArchivedRow:
    """A system's archived runs, by seed."""

    experiment: Experiment
    runs: Sequence[Record]

    @classmethod
    def named(cls, name: str) -> "ArchivedRow":
        experiment = papers.row(name).experiment
        if experiment.describes:
            raise InputError(f"{name}: this row has no predictions")
        return cls(experiment, list(Archive.at().load([experiment]).values()))

    def predictions(self, seed: int) -> list[Document]:
        """The documents that a run was scored on, with its predictions."""
        if seed >= len(self.runs):
            raise InputError(f"{self.experiment} has the seeds 0 to {len(self.runs) - 1}")
        entries = self.runs[seed]["documents"]
        return [
            replace(self.experiment.annotated(gold, entries[gold.id]["predicted"]), parse=())
            for gold in self.experiment.gold()
        ]


def gold(corpus: str, rows: Sequence[ArchivedRow]) -> Sequence[Document]:
    """A corpus's documents that these rows, or else its first row, were scored on."""
    every = manifest.experiments(papers.tables().values())
    scored = [experiment for experiment in every if not experiment.describes]
    if corpus not in (names := dict.fromkeys(experiment.corpus for experiment in scored)):
        raise InputError(f"{corpus}: no such file, folder or corpus; ours are {', '.join(names)}")
    experiments = [row.experiment for row in rows]
    for experiment in experiments:
        if experiment.corpus != corpus:
            raise InputError(f"{experiment} was not run on {corpus}")
        if experiment.scored_on != experiments[0].scored_on:
            raise InputError(
                f"{experiments[0]} is scored on {experiments[0].scored_on}, and {experiment} on "
                f"{experiment.scored_on}; compare rows of one split"
            )
    return next(e for e in (*experiments, *scored) if e.corpus == corpus).gold()


def article(corpus: str, document: str) -> str:
    return CORPORA[corpus].article_of(document)
