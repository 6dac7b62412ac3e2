"""The published corpora, read from their downloads, and the bundled samples."""

from typing import NamedTuple

from preprocessing.splits import Documents


class Splits(NamedTuple):
    """A split is empty where the publishers gave none, or withheld its labels."""

    train: Documents
    dev: Documents
    test: Documents
