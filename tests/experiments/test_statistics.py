import numpy as np
import pytest
from scipy import special, stats

from experiments.analysis import statistics
from experiments.analysis.statistics import Sample


def simulate(rng, seeds, documents, seed_sd, document_sd, gain=0.0):
    """Two systems on shared documents. Each has its own luck by seed, and by document."""
    gold = 1 + rng.poisson(6, documents)
    ease = rng.normal(0.5, 0.7, documents)

    def system(gain):
        skill = (
            ease + gain + rng.normal(0, document_sd, documents) + rng.normal(0, seed_sd, (seeds, 1))
        )
        tp = rng.binomial(gold, special.expit(skill))
        return Sample.of(np.stack([tp, rng.poisson(2 * special.expit(-skill)), gold - tp], axis=2))

    return system(gain), system(0)


@pytest.mark.parametrize(
    "design",
    [
        (30, 34, 0.2, 0.3),
        (30, 34, 0, 0),
        (30, 34, 0.4, 0),
        (5, 100, 0.2, 0.1),
        (5, 100, 0.05, 0.1),
        (5, 100, 0, 0),
        (1, 60, 0, 0.3),
    ],
)
def test_systems_that_do_not_differ_are_told_apart_one_time_in_twenty(design):
    rng = np.random.default_rng(0)
    rejected = [
        statistics.difference(*simulate(rng, *design)).p_differs() < 0.05 for _ in range(2000)
    ]
    # With few seeds and nothing but noise, the interval over seeds alone is often the wider one.
    least = 0.025 if design == (5, 100, 0, 0) else 0.03
    assert least <= np.mean(rejected) <= 0.06


def test_a_planted_difference_is_found_and_its_interval_covers_it():
    rng = np.random.default_rng(0)
    found = [statistics.difference(*simulate(rng, 30, 34, 0.2, 0.2, gain=0.4)) for _ in range(500)]
    truth = np.mean([estimate.value for estimate in found])
    assert np.mean([estimate.interval[0] > 0 for estimate in found]) > 0.95
    assert 0.92 < np.mean([e.interval[0] < truth < e.interval[1] for e in found]) < 0.98


def test_with_seeds_alone_it_is_welchs_test():
    rng = np.random.default_rng(0)
    a, b = rng.normal(51, 3, 30), rng.normal(50, 1, 5)
    ours, theirs = (
        statistics.difference(Sample.of_values(a), Sample.of_values(b)),
        stats.ttest_ind(a, b, equal_var=False),
    )
    assert ours.interval == pytest.approx(tuple(theirs.confidence_interval()))
    assert ours.p_differs() == pytest.approx(theirs.pvalue)
    expected = stats.ttest_1samp(a, 0).confidence_interval()
    assert statistics.mean(Sample.of_values(a)).interval == pytest.approx(tuple(expected))


def test_with_documents_alone_it_agrees_with_a_paired_bootstrap():
    rng = np.random.default_rng(0)
    a = rng.poisson((6, 2, 2), (200, 3))
    b = a + rng.poisson((0.2, 0.6, 0.1), (200, 3))

    def gap(rows):
        first, second = a[rows].sum(axis=0), b[rows].sum(axis=0)
        return 200 * (first[0] / (first[0] + first.sum()) - second[0] / (second[0] + second.sum()))

    theirs = stats.bootstrap((np.arange(200),), gap, random_state=rng).confidence_interval
    ours = statistics.difference(Sample.of(a[None]), Sample.of(b[None]))
    assert ours.interval == pytest.approx(tuple(theirs), abs=0.03)


def test_a_system_does_not_differ_from_itself():
    sample = Sample.of(np.random.default_rng(0).poisson(3, (1, 20, 3)))
    same = statistics.difference(sample, sample)
    assert (same.interval, same.p_differs()) == ((0, 0), 1)


def test_holm():
    assert statistics.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx(
        [0.05 / 3, 0.05 / 4, 0.05 / 3, 0.05 / 3]
    )
    assert statistics.holm([0.04, 0.001]) == pytest.approx([0.05, 0.025])


def test_other_documents_never_make_an_interval_narrower():
    counts = np.random.default_rng(0).poisson(3, (2, 20, 3))
    found = statistics.Contrast.between(Sample.of(counts), Sample.of(counts[::-1]))
    assert found.in_general().interval[1] >= found.on_these_documents().interval[1] > 0
