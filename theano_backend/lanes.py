"""Batches without padding: sequences laid end to end in a few parallel lanes.

A shuffled batch, padded to its longest sequence, is about 60% padding. In lanes it is nearly none,
and since a recurrence restarts at each sequence, the result is the same. A batch's arrays are
(steps, lanes); a *slot* is a place in such an array once it is flattened.
"""

import heapq
import math
from collections.abc import Sequence

import numpy as np

from theano_backend import engines
from theano_backend.engines.jax.shapes import corner, fixed, power_of_two

BLAS_BLOCK = 4  # OpenBLAS multiplies four rows at once, in less time than it takes over three.


class Lanes:
    """Where each item of each sequence lies. No sequence may be empty.

    `most` limits the number of lanes, which is then rounded to a multiple of `block`. Where shapes
    are fixed, empty lanes and steps are added.
    """

    def __init__(self, lengths: Sequence[int], most: int, block: int = 1) -> None:
        total = sum(lengths)
        width = min(most, len(lengths), math.ceil(total / max(lengths)))
        width = block * max(1, round(width / block))
        free = list(range(width))  # Each lane's next slot. The longest go first, to the emptiest.
        first = [0] * len(lengths)
        for n in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
            first[n] = heapq.heapreplace(free, free[0] + lengths[n] * width)
        self.used = self.shape = (max(free) // width, width)
        self.first = np.array(first)
        if engines.current().fixed_shapes:
            self.shape = fixed(self.used[0]), power_of_two(most)
            self.first += self.first // width * (self.shape[1] - width)
            width = self.shape[1]
        sizes = np.array(lengths)
        self.ends = sizes.cumsum()
        self.last = self.first + (sizes - 1) * width
        self.slots = (self.first - (self.ends - sizes) * width).repeat(sizes)
        self.slots += np.arange(0, total * width, width)
        self.owners = np.arange(len(sizes)).repeat(sizes)

    def places(self) -> np.ndarray:
        """Each item's position in its sequence."""
        return (self.slots - self.first[self.owners]) // self.shape[1]

    def lay(self, values: np.ndarray) -> np.ndarray:
        """The sequences' values, joined end to end, as a flat array of slots."""
        laid = np.zeros((self.shape[0] * self.shape[1], *values.shape[1:]), values.dtype)
        laid[self.slots] = values
        return laid

    def keep(self, rng: np.random.Generator, size: int, dropout: float) -> np.ndarray:
        """A dropout mask, (slots, size). Empty lanes and steps do not change what is drawn."""
        kept = rng.random((*self.used, size), np.float32) >= dropout
        mask = kept * np.float32(1 / (1 - dropout))
        if self.used != self.shape:
            drawn, mask = mask, np.zeros((*self.shape, size), np.float32)
            mask[corner(self.used)] = drawn
        return mask.reshape(-1, size)

    def _marks(self, slots: np.ndarray) -> np.ndarray:
        marks = np.zeros(self.shape, np.float32)
        marks.ravel()[slots] = 1
        return marks

    def starts(self) -> np.ndarray:
        """1 where a sequence begins."""
        return self._marks(self.first)

    def stops(self) -> np.ndarray:
        """1 at each sequence's last item."""
        return self._marks(self.last)

    def filled(self) -> np.ndarray:
        """1 at every item, 0 at padding."""
        return self._marks(self.slots)

    def split(self, laid: np.ndarray) -> list[np.ndarray]:
        """The inverse of `lay`: an array for each sequence."""
        joined, ends = laid[self.slots], self.ends.tolist()
        return [joined[start:end] for start, end in zip([0, *ends], ends, strict=False)]
