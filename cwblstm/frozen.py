"""The part of a token's features that training leaves alone: pretrained vectors, and its shape."""

from collections.abc import Sequence

import numpy as np

from preprocessing.abbreviations import Phrase
from preprocessing.tokens import fold
from preprocessing.vectors import table

_SHAPES = (str.isupper, str.istitle, str.islower, str.isdigit, str.isalpha)


def size(names: Sequence[str]) -> int:
    return sum(table.load(name).size for name in names) + 1 + len(_SHAPES)


def features(names: Sequence[str], tokens: Sequence[tuple[str, Phrase]]) -> np.ndarray:
    """A row for each token and the long form that it stands for, if any.

    A short form reads as its long form, in which the last word counts for half.
    """
    blocks = []
    for vectors in map(table.standard, names):
        block = vectors.rows_or_zeros([fold(word) for word, _ in tokens])
        for n, (_, meaning) in enumerate(tokens):
            if meaning:
                rows = vectors.rows_or_zeros([fold(word) for word in meaning if word[0].isalnum()])
                block[n] = (rows.mean(axis=0) + rows[-1]) / 2
        blocks.append(block)
    flags = [[bool(meaning), *(test(word) for test in _SHAPES)] for word, meaning in tokens]
    return np.hstack([*blocks, np.array(flags, np.float32).reshape(-1, 1 + len(_SHAPES))])
