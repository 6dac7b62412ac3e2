"""From a row's runs to its figures."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import special

from experiments.analysis import statistics
from experiments.analysis.manifest import Row
from experiments.analysis.statistics import Contrast, Sample
from experiments.runs.experiment import Experiment
from experiments.runs.records import Record, Run
from preprocessing.counts import Counts

Results = Mapping[Experiment, Sequence[Record]]  # In the order of their seeds.


def _best_even_epoch(f1: np.ndarray) -> int:
    return 2 * int(f1[1::2].argmax()) + 1 if len(f1) > 1 else 0


# Other rules for a tagger's epoch. Each picks an index, given each epoch's F on test.
EPOCH_RULES: dict[str, Callable[[np.ndarray], int]] = {
    "best even epoch on test": _best_even_epoch,
    "epoch 6": lambda f1: min(6, len(f1)) - 1,
}


def grouped(runs: Mapping[Run, Record]) -> dict[Experiment, list[Record]]:
    found = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.seed):
        found[run.experiment].append(runs[run])
    return dict(found)


def articles(record: Record) -> list[str]:
    """What a run's intervals resample: its documents, with those of one article as one."""
    return sorted({entry.get("article", name) for name, entry in record["documents"].items()})


def parts(runs: Sequence[Record]) -> list[str]:
    """The parts of the annotations, such as types, whose counts these runs keep."""
    entries = (entry for run in runs for entry in run["documents"].values())
    return sorted({part for entry in entries for part in entry.get("parts", ())})


def keeps(runs: Sequence[Record], metric: str, part: str = "") -> bool:
    """Whether `sample` can be taken. Records of format 1 keep less."""
    if metric not in (*statistics.METRICS, "seconds"):
        return all(part in run.get("measures", {}).get(metric, ()) for run in runs)
    if part in EPOCH_RULES:
        return all("test_counts" in run.get("epochs", [{}])[0] for run in runs)
    return not part or all(part in parts([run]) for run in runs)


def sample(runs: Sequence[Record], metric: str = "f1", part: str = "") -> Sample:
    """The runs' scores: on all annotations, on a `part` of them, or under one of `EPOCH_RULES`."""
    if metric == "seconds":
        return Sample.of_values([run["seconds"] for run in runs])
    if metric not in statistics.METRICS:
        return Sample.of_values([run["measures"][metric][part] for run in runs])
    if part in EPOCH_RULES:
        curves = (np.array([epoch["test_counts"] for epoch in run["epochs"]]) for run in runs)
        picked = [curve[EPOCH_RULES[part](statistics.scores(curve))] for curve in curves]
        return Sample.of(np.array(picked)[:, None], metric)
    return Sample.of(np.array([_counts(run, part) for run in runs]), metric)


def _counts(record: Record, part: str) -> np.ndarray:
    """(articles, 3)."""
    entries = record["documents"]
    places = {article: place for place, article in enumerate(articles(record))}
    owners = [places[entry.get("article", name)] for name, entry in entries.items()]
    each = [e["parts"].get(part, (0, 0, 0)) if part else e["counts"] for e in entries.values()]
    counts = np.zeros((len(places), 3), int)
    np.add.at(counts, owners, each)
    return counts


def between(a: Sequence[Record], b: Sequence[Record], first: Sample, second: Sample) -> Contrast:
    """The difference of samples of two rows' runs.

    It is paired by document where those are the same. It is paired by seed too where both samples
    are of the same runs, or where a seed gives both rows the same folds.
    """
    paired = a[0]["documents"].keys() == b[0]["documents"].keys()
    same_runs = a[0]["signature"] == b[0]["signature"]
    same_folds = all(len(runs) > 1 and runs[0]["settings"].get("split") == "cv" for runs in (a, b))
    if paired and (same_runs or same_folds):
        return Contrast((first.minus(second),))
    return Contrast.between(first, second, paired)


def gap(a: Sequence[Record], b: Sequence[Record], part: str = "") -> Contrast:
    """a - b, in F."""
    return between(a, b, sample(a, part=part), sample(b, part=part))


def ranked(record: Record) -> tuple[np.ndarray, np.ndarray]:
    """Whether each relation candidate is true, and its score. Both are empty if none are kept."""
    entries = record["documents"].values()
    truths = [label > 0 for entry in entries for label in entry.get("labels", ())]
    return np.array(truths), np.array([s for entry in entries for s in entry.get("scores", ())])


def precision_and_recall(truths: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Among the candidates, in percent, as the threshold falls past each distinct score."""
    _, places = np.unique(-scores, return_inverse=True)
    right = np.bincount(places, truths).cumsum()
    return 100 * right / np.bincount(places).cumsum(), 100 * right / max(right[-1], 1)


def average_precision(record: Record) -> float:
    precision, recall = precision_and_recall(*ranked(record))
    return float(precision @ np.diff(recall, prepend=0)) / 100


def summary(row: Row, runs: Sequence[Record]) -> dict[str, Any]:
    """A row's figures, as means over its runs."""
    found: dict[str, Any] = {
        "task": row.task,
        "system": row.system,
        "corpus": row.experiment.about_corpus.title,
        "split": None if row.experiment.describes else row.experiment.scored_on,
        "n": len(runs),
    }
    if row.experiment.describes:
        return found | {"f1": None, "figures": runs[0].get("figures") or _mean_measures(runs)}
    found |= statistics.summary(np.array([_counts(run, "") for run in runs]))
    found["seconds"] = float(sample(runs, "seconds").runs.mean())
    if all(len(ranked(run)[1]) for run in runs):
        found["average_precision"] = float(np.mean(list(map(average_precision, runs))))
    if "conlleval" in runs[0]:
        by_tags = [run["conlleval"] for run in runs]
        found["conlleval_f1"] = float(np.mean([Counts(*c["counts"]).f1 for c in by_tags]))
        found["accuracy"] = float(np.mean([100 * c["right"] / c["tokens"] for c in by_tags]))
    return found


def _mean_measures(runs: Sequence[Record]) -> dict[str, float]:
    return {
        f"{part} {metric}": float(sample(runs, metric, part).runs.mean())
        for metric, by_part in runs[0]["measures"].items()
        for part in by_part
    }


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
    if not fresh[0]["documents"] and "figures" not in fresh[0]:
        return "not compared"
    if all(_result(a) == _result(b) for a, b in zip(fresh, archived, strict=False)):
        return "identical"
    if len(archived) == 1:
        return "different"
    close = all(_within_spread(fresh, archived, metric) for metric in statistics.METRICS)
    return "within the seeds' spread" if close else "different"


def _result(record: Record) -> Any:
    predicted = {name: (e["counts"], e["predicted"]) for name, e in record["documents"].items()}
    return predicted, record.get("figures")


def _within_spread(fresh: Sequence[Record], archived: Sequence[Record], metric: str) -> bool:
    ours, theirs = sample(fresh, metric).runs, sample(archived, metric).runs
    error = theirs.std(ddof=1) * (1 / len(ours) + 1 / len(theirs)) ** 0.5
    level = 0.01 / len(statistics.METRICS)
    return (
        abs(ours.mean() - theirs.mean()) <= special.stdtrit(len(theirs) - 1, 1 - level / 2) * error
    )
