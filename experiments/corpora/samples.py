"""Two small corpora for `make demo` and the tests. A language model wrote and labelled them.

The texts are invented, and scores on them say nothing about either paper.
"""

from functools import cache
from pathlib import Path

from experiments.corpora import Splits
from preprocessing.formats import reading

FOLDER = Path(__file__).with_name("sample")


def _corpus(name: str) -> Splits:
    paths = (FOLDER / f"{name}-{split}.jsonl" for split in Splits._fields)
    return Splits(*(tuple(reading.read(path)) if path.exists() else () for path in paths))


@cache
def biotopes() -> Splits:
    """Bacteria, habitats and places, with Lives_In events: train and dev."""
    return _corpus("biotopes")


@cache
def notes() -> Splits:
    """Diseases and drugs: train and test."""
    return _corpus("notes")
