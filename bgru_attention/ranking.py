"""What a system makes of some candidates, before a threshold turns it into yes and no."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bgru_attention.candidates import Candidate
from bgru_attention.schema import Schema


class Ranking(NamedTuple):
    """Each candidate's likeliest class of relation, from 1, and the score that it has one."""

    labels: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, found: Sequence[Candidate], by_kind: np.ndarray, schema: Schema) -> "Ranking":
        """From a score for each candidate and kind. Only a kind that links its types can win."""
        links = [(c.source.entity.type, c.target.entity.type) for c in found]
        allowed = [[link in kind.links for kind in schema] for link in links]
        scores = np.where(np.reshape(allowed, by_kind.shape), by_kind, -np.inf)
        return cls(scores.argmax(axis=1) + 1, scores.max(axis=1))

    @classmethod
    def joined(cls, parts: Iterable["Ranking"]) -> "Ranking":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def above(self, threshold: float) -> np.ndarray:
        """Each candidate's class: 0, no relation, unless its score is above the threshold."""
        return np.where(self.scores > threshold, self.labels, 0)
