"""A paired test of two systems' predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from biorepro import alignment
from biorepro.scoring import Judge
from biorepro.sources import Corpus
from cwblstm import scorer
from experiments.analysis import statistics
from experiments.report.sheets import Sheet
from experiments.report.views import interval
from preprocessing.counts import Counts
from preprocessing.errors import InputError

_TITLES = {"bb": "Lives_In events", "entities": "Entities"}


@dataclass(frozen=True)
class Comparison:
    """Each system's counts on each unit: a document or, in a corpus of one document, a sentence."""

    task: str
    unit: str
    a: Sequence[Counts]
    b: Sequence[Counts]

    @classmethod
    def of(cls, judge: Judge, a: Corpus, b: Corpus, task: str | None) -> "Comparison":
        task = task or ("bb" if judge.has_events else "entities")
        by_sentence = task == "entities" and len(judge.documents) == 1

        def counts(predictions: Corpus) -> list[Counts]:
            if task == "bb":
                return judge.event_counts(predictions)
            units = judge.entity_units(predictions)
            if by_sentence:
                units = alignment.by_sentence(judge.documents[0], units[0])
            return [scorer.count(*unit) for unit in units]

        comparison = cls(task, "sentences" if by_sentence else "documents", counts(a), counts(b))
        if len(comparison.a) < 2:
            raise InputError(
                f"{judge.name}: the test resamples {comparison.unit}, so it needs several"
            )
        return comparison

    def gap(self, metric: str) -> statistics.Estimate:
        a, b = (statistics.Sample.of(np.array([counts]), metric) for counts in (self.a, self.b))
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
        totals = {"a": Counts.total(self.a).summary(), "b": Counts.total(self.b).summary()}
        about = {"task": self.task, "unit": self.unit, "documents": len(self.a)}
        return about | totals | tests["f1"] | {"metrics": tests}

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
        note = (
            f"The interval covers the choice of {self.unit}. "
            "One run of each says nothing about seeds."
        )
        return Sheet.of(
            f"{_TITLES[self.task]}, paired over {len(self.a)} {self.unit}", rows, [note]
        )
