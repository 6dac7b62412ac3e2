"""Intervals and tests for a mean score, where both the documents and the seeds are samples.

A system's runs are an array of counts, (seeds, documents, 3), and its score is the mean over
seeds of each run's score on all the documents. That mean varies for two reasons:

- Other documents would give another score. A jackknife over documents measures this. Two systems
  leave out the same document together, which is what pairs them.
- Other seeds would too. The spread of the runs measures this.

Noise that belongs to one seed on one document shows in both, so it is subtracted once. The
interval is Student's t, with Welch and Satterthwaite's degrees of freedom. Bootstrapping both
ways counts that noise three times, and its percentiles are too narrow for five seeds. Nothing
here is random, so every machine prints the same interval.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

METRICS = ("precision", "recall", "f1")


def scores(counts: np.ndarray, metric: str = "f1") -> np.ndarray:
    """In percent, for counts whose last axis is (tp, fp, fn)."""
    tp, fp, fn = np.moveaxis(counts, -1, 0)
    total = tp + {"precision": fp, "recall": fn, "f1": (fp + fn) / 2}[metric]
    return 100 * tp / np.where(total > 0, total, 1)


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float
    freedom: float

    @property
    def interval(self) -> tuple[float, float]:
        """95%."""
        half = float(special.stdtrit(self.freedom, 0.975)) * self.error
        return self.value - half, self.value + half

    def p_above(self, bound: float) -> float:
        """The one-sided p-value of "the true value exceeds `bound`"."""
        if not self.error:
            return float(self.value <= bound)
        return float(special.stdtr(self.freedom, (bound - self.value) / self.error))

    def p_below(self, bound: float) -> float:
        return Estimate(-self.value, self.error, self.freedom).p_above(-bound)

    def p_differs(self, null: float = 0) -> float:
        """Two-sided."""
        return min(1, 2 * min(self.p_above(null), self.p_below(null)))

    def scaled(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.error * factor, self.freedom)


@dataclass(frozen=True)
class Sample:
    """Each run's score, (seeds,), and each document's influence on it, (seeds, documents)."""

    runs: np.ndarray
    influence: np.ndarray

    @classmethod
    def of(cls, counts: np.ndarray, metric: str = "f1") -> "Sample":
        total = counts.sum(axis=1, keepdims=True)
        without = scores(total - counts, metric)
        influence = (counts.shape[1] - 1) * (without.mean(axis=1, keepdims=True) - without)
        return cls(scores(total[:, 0], metric), influence)

    @classmethod
    def of_values(cls, values: Sequence[float]) -> "Sample":
        """Measurements that have no documents, such as times."""
        return cls(np.array(values, float), np.zeros((len(values), 1)))


class _Variance(NamedTuple):
    """An estimate of one source's variance, and its degrees of freedom."""

    value: float
    freedom: float


def _documents(influence: np.ndarray) -> _Variance:
    count = len(influence)
    return _Variance(influence.var(ddof=1) / count, count - 1) if count > 1 else _Variance(0, 1)


def _seeds(sample: Sample) -> _Variance:
    """The variance that seeds add, beyond the noise that the jackknife has already seen."""
    seeds, documents = sample.influence.shape
    if seeds < 2:
        return _Variance(0, 1)
    variance = sample.runs.var(ddof=1) / seeds
    noise = sample.influence.var(axis=0, ddof=1).sum()
    shared = noise / (max(documents - 1, 1) * documents * seeds)
    return _Variance(max(variance - shared, 0), seeds - 1)


def _estimate(value: float, parts: Sequence[_Variance]) -> Estimate:
    """Add the variances. The degrees of freedom are Welch and Satterthwaite's."""
    variance = sum(part.value for part in parts)
    denominator = sum(part.value**2 / part.freedom for part in parts)
    freedom = variance**2 / denominator if denominator else 1
    return Estimate(float(value), float(variance) ** 0.5, float(freedom))


def mean(sample: Sample) -> Estimate:
    return _estimate(
        sample.runs.mean(), [_documents(sample.influence.mean(axis=0)), _seeds(sample)]
    )


def difference(a: Sample, b: Sample, paired: bool = True) -> Estimate:
    """a - b. Paired samples hold the same documents, in the same order."""
    first, second = a.influence.mean(axis=0), b.influence.mean(axis=0)
    documents = [_documents(first - second)] if paired else [_documents(first), _documents(second)]
    return _estimate(a.runs.mean() - b.runs.mean(), [*documents, _seeds(a), _seeds(b)])


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment for testing all of these at once."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()
