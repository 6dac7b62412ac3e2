"""Platt scaling: of the predictions with a confidence of p, a share p should be right."""

from collections.abc import Sequence
from math import log, tanh
from typing import NamedTuple

import numpy as np

_EDGE = 1e-6  # Keeps the logit finite.
_PULL = 2  # How strongly a few predictions are held to the scale that changes nothing.
_LEAST_SLOPE = 0.05  # The order of the predictions is kept.


def _logit(probability: float) -> float:
    inside = min(max(probability, _EDGE), 1 - _EDGE)
    return log(inside / (1 - inside))


class Calibration(NamedTuple):
    """confidence = sigmoid(slope * logit(probability) + intercept)."""

    slope: float = 1
    intercept: float = 0

    def __call__(self, probability: float) -> float:
        logit = self.slope * _logit(probability) + self.intercept
        return (1 + tanh(logit / 2)) / 2  # This form of the sigmoid cannot overflow.

    @classmethod
    def fit(cls, judged: Sequence[tuple[float, bool]]) -> "Calibration":
        """Fit it to held-out predictions: each one's probability, and whether it was right."""
        from scipy.optimize import minimize

        logits = np.array([_logit(probability) for probability, _ in judged])
        signs = np.array([1 if right else -1 for _, right in judged])

        def loss(parameters: np.ndarray) -> float:
            slope, intercept = parameters
            log_loss = np.logaddexp(0, -signs * (slope * logits + intercept)).sum()
            return log_loss + _PULL * ((slope - 1) ** 2 + intercept**2)

        best = minimize(loss, cls(), bounds=[(_LEAST_SLOPE, None), (None, None)])
        return cls(*(round(value, 4) for value in best.x.tolist()))


def calibration_error(judged: Sequence[tuple[float, bool]], bins: int = 10) -> float:
    """The mean gap between confidence and precision, in percent, over equal bins of confidence."""
    confidences, right = np.array(judged, float).T
    places = np.minimum((confidences * bins).astype(int), bins - 1)
    gaps = np.bincount(places, weights=confidences - right)
    return float(100 * np.abs(gaps).sum() / len(judged))
