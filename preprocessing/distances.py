"""Distance embeddings: where a word stands relative to an entity."""

import numpy as np


def relative(length: int, entity: int) -> np.ndarray:
    """l for each word: the entity's position minus the word's."""
    return entity - np.arange(length)


def rows(distances: np.ndarray, longest: int) -> np.ndarray:
    """Rows of `table`. A distance beyond `longest` takes the outermost row."""
    return np.clip(distances, -longest, longest) + longest


def table(longest: int, size: int) -> np.ndarray:
    """Equation (1): d(l) = tanh(l / s) in every dimension, for l from -s to s."""
    values = np.tanh(np.arange(-longest, longest + 1) / longest)
    return np.repeat(values[:, None], size, axis=1).astype(np.float32)
