"""A paired test of two systems: each is someone's predictions, or all seeds of an archived row."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from biorepro import alignment, archived
from biorepro.archived import ArchivedRow
from biorepro.scoring import Judge
from biorepro.sources import Corpus, Reading
from cwblstm import scorer
from experiments.analysis import statistics
from experiments.report.figures import interval
from experiments.report.sheets import Sheet
from preprocessing.counts import Counts
from preprocessing.errors import InputError

_TITLES = {"bb": "Lives_In events", "entities": "Entities", "relations": "Relations"}
System = Path | ArchivedRow


def _system(name: str) -> System:
    """A file or a folder, if there is one; otherwise a row of the archive."""
    if Path(name).exists():
        return Path(name)
    try:
        return ArchivedRow.named(name)
    except InputError as error:
        raise InputError(f"{name} is no file or folder, and {error}") from None


def _runs(system: System) -> list[Corpus]:
    if isinstance(system, Path):
        return [system]
    return [system.predictions(seed) for seed in range(len(system.runs))]


def _task(judge: Judge, rows: Sequence[ArchivedRow]) -> str:
    if judge.has_events:
        return "bb"
    return (
        "relations" if any(row.experiment.predicts == "relations" for row in rows) else "entities"
    )


@dataclass(frozen=True)
class Comparison:
    """Each system's counts, (runs, units, 3). A unit is what the interval resamples."""

    task: str
    unit: str
    a: np.ndarray
    b: np.ndarray

    @classmethod
    def of(
        cls, gold: str, a: str, b: str, task: str | None, reading: Reading, ignore_types: bool
    ) -> "Comparison":
        """`gold` is a path or a corpus's name, and `a` and `b` are paths or rows."""
        systems = _system(a), _system(b)
        rows = [system for system in systems if isinstance(system, ArchivedRow)]
        is_path = Path(gold).exists()
        judge = Judge(Path(gold) if is_path else archived.gold(gold, rows), reading, ignore_types)
        task = task or _task(judge, rows)
        for row in rows:
            if (row.experiment.predicts == "entities") != (task == "entities"):
                raise InputError(f"{row.experiment} predicts {row.experiment.predicts}, not {task}")
        by_sentence = task == "entities" and len(judge.documents) == 1

        def counts(predictions: Corpus) -> list[Counts]:
            if task == "bb":
                return judge.event_counts(predictions)
            if task == "relations":
                return [Counts.total(c.values()) for c in judge.relation_counts(predictions)]
            units = judge.entity_units(predictions)
            if by_sentence:
                units = alignment.by_sentence(judge.documents[0], units[0])
            return [scorer.count(*unit) for unit in units]

        arrays = [np.array(list(map(counts, _runs(system)))) for system in systems]
        unit = "sentences" if by_sentence else "documents"
        articles = [] if is_path else [archived.article(gold, d.id) for d in judge.documents]
        if len(set(articles)) < len(articles):
            members = np.array(articles) == np.unique(articles)[:, None]
            unit, arrays = "articles", [members @ array for array in arrays]
        if arrays[0].shape[1] < 2:
            raise InputError(f"{judge.name}: the test resamples {unit}, so it needs several")
        return cls(task, unit, *arrays)

    def gap(self, metric: str) -> statistics.Estimate:
        a, b = (statistics.Sample.of(counts, metric) for counts in (self.a, self.b))
        return statistics.difference(a, b)

    def data(self) -> dict[str, Any]:
        tests = {}
        for metric in statistics.METRICS:
            gap = self.gap(metric)
            tests[metric] = {
                "difference": gap.value,
                "interval": gap.interval,
                "p": gap.p_differs(),
            }
        a, b = _summary(self.a), _summary(self.b)
        ahead = float(np.mean(np.subtract.outer(a["f1_runs"], b["f1_runs"]) > 0))
        about = {"task": self.task, "unit": self.unit, "documents": self.a.shape[1]}
        return about | {"a": a, "b": b, "a_ahead": ahead} | tests["f1"] | {"metrics": tests}

    def sheet(self) -> Sheet:
        data = self.data()
        rows = [
            {
                "Metric": metric,
                "A": f"{data['a'][metric]:.2f}",
                "B": f"{data['b'][metric]:.2f}",
                "A - B": f"{test['difference']:+.2f}",
                "95% interval": interval(test["interval"], signed=True),
                "p": f"{test['p']:.4f}",
            }
            for metric, test in data["metrics"].items()
        ]
        if len(self.a) == len(self.b) == 1:
            note = (
                f"The interval covers the choice of {self.unit}. "
                "One run of each says nothing about seeds."
            )
        else:
            note = (
                f"Runs: {len(self.a)} of A and {len(self.b)} of B; the scores are their means. The "
                f"interval covers the choice of {self.unit}, and the seeds of a system that has "
                f"several. A's F is higher in {data['a_ahead']:.0%} of all pairs of runs."
            )
        title = f"{_TITLES[self.task]}, paired over {self.a.shape[1]} {self.unit}"
        return Sheet.of(title, rows, [note])


def _summary(counts: np.ndarray) -> dict[str, Any]:
    """A single run's scores and counts, or the means of several runs'."""
    runs = [Counts(*total).summary() for total in counts.sum(axis=1).tolist()]
    means = {name: float(np.mean([run[name] for run in runs])) for name in runs[0]}
    figures = runs[0] if len(runs) == 1 else means
    return figures | {"n": len(runs), "f1_runs": [run["f1"] for run in runs]}
