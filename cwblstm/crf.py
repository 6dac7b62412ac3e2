"""The linear-chain CRF. A path t scores sum_j z_j[t_j] + sum_j T[t_(j-1), t_j].

The sentences lie in lanes, and `starts`, (steps, lanes), is 1 where one begins. K is the number
of tags.
"""

from typing import NamedTuple

import numpy as np

from theano_backend.core import T, Variable, theano
from theano_backend.recurrence import scan

_constant = theano.gradient.disconnected_grad


def log_partition(
    z: Variable, transitions: Variable, starts: Variable, filled: Variable
) -> Variable:
    """log of the sum of exp(score) over all paths, summed over the sentences. z: (slots, K).

    This is the forward algorithm, with alpha scaled to sum to 1 at each step. A step is then one
    small product, and the exponentials and logarithms are taken outside the scan.
    """
    z_peak, transition_peak = _constant(z.max(axis=1, keepdims=True)), _constant(transitions.max())
    emitted = T.exp(z - z_peak).reshape((starts.shape[0], starts.shape[1], z.shape[1]))
    moves = T.exp(transitions - transition_peak)

    def step(restart: Variable, emit: Variable, alpha: Variable) -> Variable:
        scaled = alpha / alpha.sum(axis=1, keepdims=True, acc_dtype=alpha.dtype)
        return T.switch(restart, 1, T.dot(scaled, moves)) * emit

    sequences = [starts.dimshuffle(0, 1, "x"), emitted]
    [alphas] = scan(step, sequences, [T.ones_like(emitted[0])], [moves])
    scales = (
        T.log(alphas.sum(axis=2)) + z_peak.reshape(starts.shape) + transition_peak * (1 - starts)
    )
    return (scales * filled).sum()


def path_score(z: Variable, transitions: Variable, tags: Variable, starts: Variable) -> Variable:
    """The score of given paths, summed. tags: (slots, K), one-hot, and all 0 at padding."""
    lanes = starts.shape[1]
    continuing = (tags * (1 - starts.reshape((-1, 1))))[lanes:]
    moves = T.dot(tags[: tags.shape[0] - lanes].T, continuing)  # (K, K): how often each is made.
    return (z * tags).sum() + (transitions * moves).sum()


class Lattice(NamedTuple):
    """A batch's computed scores, as `viterbi` and `Posterior` take them."""

    z: np.ndarray
    transitions: np.ndarray
    starts: np.ndarray
    stops: np.ndarray


def viterbi(
    z: np.ndarray, transitions: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> np.ndarray:
    """The best path's tag at every slot. z: (slots, K)."""
    steps, lanes = starts.shape
    best = z.reshape(steps, lanes, -1).copy()  # The best score of a path that ends in each tag.
    for t in range(1, steps):
        arriving = (best[t - 1].T[:, :, None] + transitions[:, None, :]).max(axis=0)
        best[t] += (arriving - arriving.max(axis=1, keepdims=True)) * (1 - starts[t, :, None])
    tags = np.zeros((steps + 1, lanes), np.int64)
    for t in reversed(range(steps)):
        onward = transitions.T[tags[t + 1]] * (1 - stops[t, :, None])
        tags[t] = (best[t] + onward).argmax(axis=1)
    return tags[:-1].ravel()


def _scaled(x: np.ndarray) -> np.ndarray:
    return x / x.sum(axis=-1, keepdims=True)


class Posterior:
    """The distribution over paths, by forward-backward. It is a Markov chain over the tags."""

    def __init__(
        self, z: np.ndarray, transitions: np.ndarray, starts: np.ndarray, stops: np.ndarray
    ) -> None:
        emit = np.exp(z.astype(float) - z.max(axis=1, keepdims=True)).reshape(*starts.shape, -1)
        self._moves = moves = np.exp(transitions.astype(float) - transitions.max())
        alpha, beta = _scaled(emit), np.ones_like(emit)
        for t in range(1, len(emit)):
            alpha[t] = _scaled(np.where(starts[t, :, None], 1, alpha[t - 1] @ moves) * emit[t])
        for t in reversed(range(len(emit) - 1)):
            onward = (emit[t + 1] * beta[t + 1]) @ moves.T
            beta[t] = _scaled(np.where(stops[t, :, None], 1, onward))
        self._marginals = _scaled(alpha * beta).reshape(z.shape)
        self._ahead = (emit * beta).reshape(z.shape)

    def marginal(self, slot: int) -> np.ndarray:
        """Each tag's probability at a token."""
        return self._marginals[slot]

    def advance(self, chances: np.ndarray, slot: int) -> np.ndarray:
        """Carry probability from the tags of the token before `slot` to those at `slot`."""
        return chances @ _scaled(self._moves * self._ahead[slot])
