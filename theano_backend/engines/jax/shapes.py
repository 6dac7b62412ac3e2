"""A few fixed shapes, for a back end that compiles each shape anew.

Every graph gives the same result when its batch is padded with zeros. What may be padded is the
first axis of a batch's array, the second as well of those that a model calls `wide`, and the rows
of a parameter that a batch's array of the same name indexes.
"""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

Shapes = dict[str, tuple[int, ...]]
_SMALLEST = 8


def power_of_two(size: int) -> int:
    return max(_SMALLEST, 1 << (size - 1).bit_length())


def fixed(size: int) -> int:
    """The next of 8, 16, 24, 32, 48, 64, 96 and so on. Times a power of two, it is one still."""
    whole = power_of_two(size)
    between = whole * 3 // 4
    return between if whole > 2 * _SMALLEST and size <= between else whole


def of_batch(batch: Mapping[str, np.ndarray], wide: Collection[str]) -> Shapes:
    return {name: _grown(array.shape, 2 if name in wide else 1) for name, array in batch.items()}


def of_parameters(parameters: Mapping[str, np.ndarray], batch: Collection[str]) -> Shapes:
    return {
        name: _grown(array.shape, 1 if name in batch else 0) for name, array in parameters.items()
    }


def _grown(shape: tuple[int, ...], axes: int) -> tuple[int, ...]:
    return (*map(fixed, shape[:axes]), *shape[axes:])


def largest(shapes: Iterable[Shapes]) -> Shapes:
    """The least shapes that hold all of these."""
    every = list(shapes)
    return {name: tuple(map(max, zip(*(s[name] for s in every), strict=True))) for name in every[0]}


def corner(shape: tuple[int, ...]) -> tuple[slice, ...]:
    """Where an array of this shape lies in a padded one."""
    return tuple(map(slice, shape))


def pad(arrays: Mapping[str, np.ndarray], shapes: Shapes) -> dict[str, np.ndarray]:
    padded = {name: np.zeros(shapes[name], array.dtype) for name, array in arrays.items()}
    for name, array in arrays.items():
        padded[name][corner(array.shape)] = array
    return padded
