"""From a row's runs to its figures."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import special

from experiments.analysis import statistics
from experiments.analysis.manifest import Row
from experiments.analysis.statistics import Estimate, Sample
from experiments.runs.experiment import Experiment
from experiments.runs.records import Record, Run
from preprocessing.counts import Counts

Results = Mapping[Run, Record]


def records_of(experiment: Experiment, results: Results) -> list[Record]:
    """In the order of their seeds."""
    own = (run for run in results if run.experiment == experiment)
    return [results[run] for run in sorted(own, key=lambda run: run.seed)]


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
        "corpus": row.experiment.about_corpus.title,
        "split": None if row.experiment.describes else row.experiment.scored_on,
        "n": len(runs),
    }
    if row.experiment.describes:
        return found | {"f1": None, "figures": runs[0]["figures"]}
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

    Another processor rounds differently, which acts like another seed. So runs agree if t-tests on
    the archive's spread find no difference in precision, recall or F, at 1% for all three.
    F alone would not do: saying yes to every pair has nearly the F of a trained network.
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
    close = all(_within_spread(fresh, archived, metric) for metric in statistics.METRICS)
    return "within the seeds' spread" if close else "different"


def _within_spread(fresh: Sequence[Record], archived: Sequence[Record], metric: str) -> bool:
    ours, theirs = sample(fresh, metric).runs, sample(archived, metric).runs
    error = theirs.std(ddof=1) * (1 / len(ours) + 1 / len(theirs)) ** 0.5
    level = 0.01 / len(statistics.METRICS)
    return (
        abs(ours.mean() - theirs.mean()) <= special.stdtrit(len(theirs) - 1, 1 - level / 2) * error
    )
