"""From a row's runs to its figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import special

from experiments import statistics
from experiments.manifest import CORPORA, Row
from experiments.records import Record, Run
from experiments.statistics import Estimate, Sample
from experiments.tasks import Experiment
from preprocessing.counts import Counts

Results = Mapping[Run, Record]


def records_of(experiment: Experiment, results: Results) -> list[Record]:
    """In the order of their seeds."""
    return [
        results[run]
        for run in sorted((r for r in results if r.experiment == experiment), key=lambda r: r.seed)
    ]


def sample(runs: Sequence[Record], metric: str = "f1") -> Sample:
    if metric == "seconds":
        return Sample.of_values([run["seconds"] for run in runs])
    names = sorted(runs[0]["documents"])
    counts = [[run["documents"][name]["counts"] for name in names] for run in runs]
    return Sample.of(np.array(counts), metric)


def gap(
    a: Sequence[Record], b: Sequence[Record], metric: str = "f1", relative: bool = False
) -> Estimate:
    """a - b, paired where the documents are the same. If relative, in percent of b's mean."""
    paired = a[0]["documents"].keys() == b[0]["documents"].keys()
    base = sample(b, metric)
    found = statistics.difference(sample(a, metric), base, paired)
    return found.scaled(100 / float(base.runs.mean() or 1)) if relative else found


def summary(row: Row, runs: Sequence[Record]) -> dict[str, Any]:
    """Means over the runs. A standard deviation is None for a single run."""
    found: dict[str, Any] = {
        "task": row.task,
        "system": row.system,
        "corpus": CORPORA[row.experiment.corpus],
        "split": getattr(row.experiment, "split", "test"),
        "n": len(runs),
    }
    if "figures" in runs[0]:
        return found | {"split": None, "f1": None, "figures": runs[0]["figures"]}
    for metric in statistics.METRICS:
        scores = sample(runs, metric).runs
        found[metric] = float(scores.mean())
        found[f"{metric}_sd"] = float(scores.std(ddof=1)) if len(runs) > 1 else None
    f1 = sample(runs)
    low, high = statistics.mean(f1).interval
    found |= {
        "f1_runs": f1.runs.tolist(),
        "f1_interval": [max(low, 0), min(high, 100)],
        "seconds": float(sample(runs, "seconds").runs.mean()),
    }
    if "conlleval" in runs[0]:
        by_tags = [run["conlleval"] for run in runs]
        found["conlleval_f1"] = float(np.mean([Counts(*c["counts"]).f1 for c in by_tags]))
        found["accuracy"] = float(np.mean([100 * c["right"] / c["tokens"] for c in by_tags]))
    return found


def agreement(fresh: Sequence[Record], archived: Sequence[Record]) -> str:
    """Whether fresh runs repeat the archived ones.

    Another processor rounds differently, which acts like another seed. So means that differ by no
    more than a t-test allows at the 1% level, given the archive's spread, agree.
    """
    if not archived:
        return "none archived"
    if fresh[0]["signature"] != archived[0]["signature"]:
        return "other inputs"
    parts = ("documents", "figures")
    if all(a.get(p) == b.get(p) for a, b in zip(fresh, archived, strict=False) for p in parts):
        return "identical"
    if len(archived) == 1:
        return "different"
    ours, theirs = sample(fresh).runs, sample(archived).runs
    error = theirs.std(ddof=1) * (1 / len(ours) + 1 / len(theirs)) ** 0.5
    allowed = special.stdtrit(len(theirs) - 1, 0.995) * error
    return (
        "within the seeds' spread" if abs(ours.mean() - theirs.mean()) <= allowed else "different"
    )
