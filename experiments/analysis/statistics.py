"""Intervals and tests for a mean score, or for a difference of such scores.

A system's runs are an array of counts, (seeds, documents, 3), and its score is the mean over
seeds of each run's score on all the documents. That mean varies for two reasons:

- Other seeds would give another score. The spread of the runs measures this. It is all that
  varies *on these documents*.
- Other documents would too. A jackknife over documents measures this. Two systems leave out the
  same document together, which is what pairs them. *In general*, both vary.

Noise that belongs to one seed on one document shows in both, so it is subtracted once. The
interval is Student's t, with Welch and Satterthwaite's degrees of freedom. Bootstrapping both
ways counts that noise three times, and its percentiles are too narrow for five seeds. Nothing
here is random, so every machine prints the same interval.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import special

METRICS = ("precision", "recall", "f1")
LEVEL = 0.05


def scores(counts: np.ndarray, metric: str = "f1") -> np.ndarray:
    """In percent, for counts whose last axis is (tp, fp, fn)."""
    tp, fp, fn = np.moveaxis(counts, -1, 0)
    total = tp + {"precision": fp, "recall": fn, "f1": (fp + fn) / 2}[metric]
    return 100 * tp / np.where(total > 0, total, 1)


class Variance(NamedTuple):
    """An estimate of one source's variance, and its degrees of freedom."""

    value: float
    freedom: float

    def times(self, factor: float) -> "Variance":
        return Variance(self.value * factor, self.freedom)


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float
    freedom: float

    @classmethod
    def of(cls, value: float, parts: Iterable[Variance]) -> "Estimate":
        """Add independent variances. The degrees of freedom are Welch and Satterthwaite's."""
        parts = list(parts)
        variance = sum(part.value for part in parts)
        denominator = sum(part.value**2 / part.freedom for part in parts)
        freedom = variance**2 / denominator if denominator else 1
        return cls(float(value), float(variance) ** 0.5, float(freedom))

    @property
    def interval(self) -> tuple[float, float]:
        """95%."""
        half = float(special.stdtrit(self.freedom, 1 - LEVEL / 2)) * self.error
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

    def times(self, factor: float) -> "Sample":
        return Sample(self.runs * factor, self.influence * factor)

    def minus(self, other: "Sample") -> "Sample":
        """The differences, seed by seed and document by document, for the seeds that both have."""
        n = min(len(self.runs), len(other.runs))
        return Sample(self.runs[:n] - other.runs[:n], self.influence[:n] - other.influence[:n])

    def spread(self) -> Variance:
        """The variance of one run."""
        seeds = len(self.runs)
        return Variance(self.runs.var(ddof=1), seeds - 1) if seeds > 1 else Variance(0, 1)

    def noise(self) -> float:
        """The part of one run's variance that is its luck on single documents."""
        seeds, documents = self.influence.shape
        if min(seeds, documents) < 2:
            return 0
        return float(self.influence.var(axis=0, ddof=1).sum()) / ((documents - 1) * documents)

    def beyond_documents(self) -> Variance:
        """The variance that seeds add to the mean, beyond the noise that the jackknife has seen."""
        spread = self.spread()
        return Variance(max(spread.value - self.noise(), 0) / len(self.runs), spread.freedom)

    def spread_on(self, documents: int) -> Variance:
        """The variance of one run on so many documents. The fewer, the more their noise weighs."""
        spread, share = self.spread(), self.influence.shape[1] / documents
        return Variance(spread.value + self.noise() * max(share - 1, 0), spread.freedom)


@dataclass(frozen=True)
class Contrast:
    """The sum of some samples' means, where their seeds are independent. A - B has two samples.

    If it is `paired`, they hold the same documents, in the same order.
    """

    samples: tuple[Sample, ...]
    paired: bool = True

    @classmethod
    def between(cls, a: Sample, b: Sample, paired: bool = True) -> "Contrast":
        return cls((a, b.times(-1)), paired)

    def times(self, factor: float) -> "Contrast":
        return Contrast(tuple(sample.times(factor) for sample in self.samples), self.paired)

    @property
    def value(self) -> float:
        return float(sum(sample.runs.mean() for sample in self.samples))

    def influences(self) -> list[np.ndarray]:
        """For each set of documents, each document's influence on the value."""
        each = [sample.influence.mean(axis=0) for sample in self.samples]
        return [np.sum(each, axis=0)] if self.paired else each

    def from_documents(self) -> list[Variance]:
        sets = (influence for influence in self.influences() if len(influence) > 1)
        return [Variance(some.var(ddof=1) / len(some), len(some) - 1) for some in sets]

    def from_seeds(self) -> list[Variance]:
        """What the seeds add to `from_documents`."""
        return [sample.beyond_documents() for sample in self.samples]

    def of_the_means(self) -> list[Variance]:
        """All that the seeds vary by, on fixed documents."""
        return [sample.spread().times(1 / len(sample.runs)) for sample in self.samples]

    def on_these_documents(self) -> Estimate:
        return Estimate.of(self.value, self.of_the_means())

    def in_general(self) -> Estimate:
        return in_general([self])

    def luck(self, documents: int) -> list[Variance]:
        """How much one new run of each system, on so many new documents, would vary."""
        from_documents = [v.times((v.freedom + 1) / documents) for v in self.from_documents()]
        return [sample.spread_on(documents) for sample in self.samples] + from_documents

    def one_run(self, new_documents: int = 0) -> Estimate:
        """Where one new run of each system would lie: its interval is a prediction interval.

        The runs are scored on these documents, or on so many new ones.
        """
        if new_documents:
            parts = [*self.from_documents(), *self.from_seeds(), *self.luck(new_documents)]
        else:
            parts = [sample.spread().times(1 + 1 / len(sample.runs)) for sample in self.samples]
        return Estimate.of(self.value, parts)


def in_general(contrasts: Sequence[Contrast]) -> Estimate:
    """The sum of contrasts on different corpora, over documents and seeds.

    Other documents cannot make it surer, so its interval is never narrower than over seeds alone.
    """
    value = sum(contrast.value for contrast in contrasts)
    both = (part for c in contrasts for part in (*c.from_documents(), *c.from_seeds()))
    seeds_alone = (part for contrast in contrasts for part in contrast.of_the_means())
    estimates = Estimate.of(value, both), Estimate.of(value, seeds_alone)
    return max(estimates, key=lambda estimate: estimate.interval[1])


def mean(sample: Sample) -> Estimate:
    """Over documents and seeds."""
    return Contrast((sample,)).in_general()


def difference(a: Sample, b: Sample, paired: bool = True) -> Estimate:
    """a - b, over documents and seeds."""
    return Contrast.between(a, b, paired).in_general()


def summary(counts: np.ndarray) -> dict[str, Any]:
    """The runs' mean scores. A standard deviation is None for a single run."""
    found: dict[str, Any] = {}
    for metric in METRICS:
        runs = scores(counts.sum(axis=1), metric)
        found[metric] = float(runs.mean())
        found[f"{metric}_sd"] = float(runs.std(ddof=1)) if len(runs) > 1 else None
    f1 = Sample.of(counts)
    low, high = mean(f1).interval
    return found | {"f1_runs": f1.runs.tolist(), "f1_interval": [max(low, 0), min(high, 100)]}


def holm(p_values: Sequence[float]) -> list[float]:
    """The level under which each p-value must lie, in Holm's test of all of them at once."""
    levels, standing = [0.0] * len(p_values), len(p_values)
    for number in np.argsort(p_values, kind="stable"):
        levels[number] = LEVEL / standing
        if p_values[number] < levels[number]:
            standing -= 1
    return levels
