"""An entity's confidence: the probability of all the CRF's paths that have just that entity."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from cwblstm.viterbi import Lattice
from preprocessing.bio import Chunk


class _Roles(NamedTuple):
    """Masks of a type's tags: all, those that can be continued, and those that continue."""

    own: np.ndarray
    open: np.ndarray
    continuing: np.ndarray


@cache
def _roles(tags: tuple[str, ...], kind: str) -> _Roles:
    def mask(marks: str) -> np.ndarray:
        return np.array([tag[0] in marks and tag[2:] == kind for tag in tags])

    return _Roles(mask("BIES"), mask("BI"), mask("IE"))


def _normalised(x: np.ndarray) -> np.ndarray:
    return x / x.sum(axis=-1, keepdims=True)


class Posterior:
    """The distribution over paths, by forward-backward. It is a Markov chain over the tags."""

    def __init__(self, lattice: Lattice, tags: Sequence[str]) -> None:
        z, transitions, starts, stops = lattice
        exp_z = np.exp(z.astype(float) - z.max(axis=1, keepdims=True)).reshape(*starts.shape, -1)
        moves = np.exp(transitions.astype(float) - transitions.max())
        alpha = _normalised(exp_z)
        for j in range(1, len(exp_z)):
            alpha[j] = _normalised(np.where(starts[j, :, None], 1, alpha[j - 1] @ moves) * exp_z[j])
        beta = np.ones_like(exp_z)
        for j in reversed(range(len(exp_z) - 1)):
            onward = (exp_z[j + 1] * beta[j + 1]) @ moves.T
            beta[j] = _normalised(np.where(stops[j, :, None], 1, onward))
        self._tags = tuple(tags)
        self._moves = moves
        self._marginals = _normalised(alpha * beta).reshape(z.shape)
        self._ahead = (exp_z * beta).reshape(z.shape)

    def _advance(self, probabilities: np.ndarray, slot: int) -> np.ndarray:
        """Carry probability from the tags of the token before `slot` to those at `slot`."""
        return probabilities @ _normalised(self._moves * self._ahead[slot])

    def probability(self, slots: np.ndarray, chunk: Chunk) -> float:
        """That of a chunk in the sentence at `slots`: its first tag continues nothing, each of the
        others continues the one before, and nothing continues its last."""
        first, stop, kind = chunk
        roles = _roles(self._tags, kind)
        by_tag = self._marginals[slots[first]] * roles.own
        if first > 0:
            before = self._marginals[slots[first - 1]] * roles.open
            by_tag -= self._advance(before, slots[first]) * roles.continuing
        for slot in slots[first + 1 : stop]:
            by_tag = self._advance(by_tag * roles.open, slot) * roles.continuing
        if stop < len(slots):
            by_tag -= self._advance(by_tag * roles.open, slots[stop]) * roles.continuing
        return max(float(by_tag.sum()), 0)
