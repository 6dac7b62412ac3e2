"""The published corpora, read from their downloads, and the bundled samples."""

from typing import NamedTuple

from preprocessing.splits import Documents


class Corpus(NamedTuple):
    """`dev` is empty where the publishers gave none."""

    train: Documents
    dev: Documents
    test: Documents
