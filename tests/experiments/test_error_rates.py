"""Each rule for a verdict, on simulated systems: does it err as often as it says?"""

import numpy as np
import pytest

from experiments.analysis import rules, statistics
from experiments.analysis.claims import Claim
from experiments.analysis.statistics import LEVEL, Contrast, Sample
from tests.experiments.test_statistics import simulate

TRIALS = 1500
each_count_of_seeds = pytest.mark.parametrize("seeds", [3, 5, 20])


def claim(kind="difference", **fields):
    return Claim("id", 1, "", "", kind, "a", "b", **fields)


def contrast(rng, gap, seeds, sd=1.0):
    """Two systems on fixed documents, of which the first varies more."""
    a, b = rng.normal(gap, sd, seeds), rng.normal(0, 0.7 * sd, seeds)
    return Contrast.between(Sample.of_values(a), Sample.of_values(b))


def verdict(made, found, level=LEVEL):
    return rules.compare(made, found.on_these_documents(), found.one_run(), level)


def shares(verdicts):
    names, counts = np.unique(list(verdicts), return_counts=True)
    return dict.fromkeys(rules.MEANINGS, 0) | dict(zip(names, counts / counts.sum(), strict=True))


@each_count_of_seeds
def test_without_a_difference_each_side_is_declared_one_time_in_forty(seeds):
    rng = np.random.default_rng(0)
    found = shares(verdict(claim(), contrast(rng, 0, seeds)) for _ in range(TRIALS))
    assert 0.01 <= found["confirmed"] <= 0.035
    assert 0.01 <= found["contradicted"] <= 0.035


@each_count_of_seeds
@pytest.mark.parametrize(
    ("made", "truth", "wrong"),
    [
        (claim(), 1, "negligible"),
        (claim("same", margin=2), 2, "confirmed"),
        (claim("same", margin=2), -2, "contradicted"),
        (claim("no-better", margin=2), 2, "confirmed"),
        (claim("no-better", margin=2), 2, "contradicted"),
    ],
)
def test_at_a_margin_a_verdict_errs_at_most_one_time_in_forty(made, truth, wrong, seeds):
    rng = np.random.default_rng(1)
    assert shares(verdict(made, contrast(rng, truth, seeds)) for _ in range(TRIALS))[wrong] <= 0.035


@each_count_of_seeds
def test_an_honest_single_run_is_rarely_called_too_large_or_incompatible(seeds):
    rng, gaps, scores = np.random.default_rng(2), [], []
    for _ in range(TRIALS):
        papers_gap = contrast(rng, 10, 1).value
        gaps.append(verdict(claim(figure=papers_gap), contrast(rng, 10, seeds)))
        runs = Contrast((Sample.of_values(rng.normal(80, 2, seeds)),))
        scores.append(rules.score(claim("score", figure=rng.normal(80, 2)), runs.one_run()))
    assert 0.005 <= shares(gaps)["smaller"] <= 0.035
    assert 0.035 <= shares(scores)["incompatible"] <= 0.065


def test_the_range_of_one_run_on_new_documents_covers_it():
    rng, covered = np.random.default_rng(3), []
    for _ in range(TRIALS):
        low, high = Contrast.between(*simulate(rng, 10, 95, 0.15, 0.4)).one_run(51).interval
        covered.append(low <= Contrast.between(*simulate(rng, 1, 51, 0.15, 0.4)).value <= high)
    assert 0.94 <= np.mean(covered) <= 0.99


@pytest.mark.parametrize("seeds", [3, 10])
def test_pooled_corpora_without_a_difference_show_one_at_most_one_time_in_twenty(seeds):
    rng, rejected = np.random.default_rng(4), []
    for _ in range(TRIALS):
        small, large = (Contrast.between(*simulate(rng, seeds, n, 0.1, 0.2)) for n in (40, 160))
        rejected.append(statistics.in_general([small.times(0.2), large.times(0.8)]).p_differs())
    assert 0.02 <= np.mean(np.array(rejected) < LEVEL) <= 0.06


def test_six_primary_claims_without_a_difference_get_a_false_verdict_one_time_in_twenty():
    rng, erred = np.random.default_rng(5), []
    for _ in range(TRIALS):
        found = [contrast(rng, 0, 5, sd=3) for _ in range(6)]
        levels = statistics.holm([rules.p_value(claim(), f.on_these_documents()) for f in found])
        verdicts = {verdict(claim(), f, level) for f, level in zip(found, levels, strict=True)}
        erred.append(bool(verdicts & {"confirmed", "contradicted"}))
    assert 0.025 <= np.mean(erred) <= 0.06


def test_the_seeds_that_are_said_to_settle_a_claim_do_so_four_times_in_five():
    rng = np.random.default_rng(6)
    seeds = round((1 + 0.7**2) * 3**2 / rules.variance_that_settles(claim(), 1.5, LEVEL))
    found = shares(verdict(claim(), contrast(rng, 1.5, seeds, sd=3)) for _ in range(TRIALS))
    assert 0.75 <= found["confirmed"] <= 0.85
