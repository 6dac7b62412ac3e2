"""The CRF's best path, in NumPy."""

from typing import NamedTuple

import numpy as np


class Lattice(NamedTuple):
    """A batch's scores. z is (slots, K); `starts` and `stops`, (steps, lanes), mark sentences."""

    z: np.ndarray
    transitions: np.ndarray
    starts: np.ndarray
    stops: np.ndarray


def viterbi(lattice: Lattice) -> np.ndarray:
    """The best path's tag at every slot. In its plain form, for a sentence of n tokens,

        best_1 = z_1
        best_j[b] = z_j[b] + max over a of (best_(j-1)[a] + T[a, b])
        t_n = argmax(best_n),    t_j = argmax(best_j + T[:, t_(j+1)]).

    Here all lanes step together, in double precision, since best_j grows with j.
    `test_the_crf_matches_enumeration_even_for_extreme_scores` lists every path to check it.
    """
    z, transitions, starts, stops = lattice
    steps, lanes = starts.shape
    best = z.reshape(steps, lanes, -1).astype(float)
    from_each_tag = transitions[:, None, :].astype(float)
    continues = (1 - starts[:, :, None]).astype(float)
    for j in range(1, steps):
        best[j] += (best[j - 1].T[:, :, None] + from_each_tag).max(axis=0) * continues[j]
    goes_on = 1 - stops[:, :, None]
    tags = np.zeros((steps + 1, lanes), np.int64)
    for j in reversed(range(steps)):
        onward = transitions.T[tags[j + 1]] * goes_on[j]
        tags[j] = (best[j] + onward).argmax(axis=1)
    return tags[:-1].ravel()
