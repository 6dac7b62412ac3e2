import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

from preprocessing.calibration import Calibration, calibration_error


def test_a_known_distortion_is_recovered_and_undone():
    rng = np.random.default_rng(0)
    stated = expit(rng.normal(2, 2, 20_000))
    right = rng.random(len(stated)) < expit(0.6 * logit(stated) - 0.4)
    judged = list(zip(stated, right, strict=True))
    fitted = Calibration.fit(judged)
    assert fitted == pytest.approx((0.6, -0.4), abs=0.05)
    assert calibration_error([(fitted(p), is_right) for p, is_right in judged]) < 1.5
    assert calibration_error(judged) > 10


def test_the_error_is_the_mean_gap_over_bins():
    judged = [(0.95, True), (0.95, False), (0.25, True), (1, True)]
    assert calibration_error(judged) == pytest.approx(100 * (0.9 + 0.75) / 4)


def test_with_nothing_to_judge_confidences_stay_as_they_are():
    assert Calibration.fit([])(0.37) == pytest.approx(0.37)


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), max_size=8))
def test_a_calibration_keeps_the_order_of_the_predictions(judged):
    confidences = list(map(Calibration.fit(judged), (0, 0.2, 0.5, 0.9, 1)))
    assert confidences == sorted(set(confidences))
    assert 0 <= confidences[0] < confidences[-1] <= 1
