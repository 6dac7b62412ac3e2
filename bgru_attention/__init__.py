"""Li, Wan, Zheng and Wang (2018): an attention BGRU that finds where bacteria live."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bgru_attention.linker import Linker


def load(path: str | PathLike[str]) -> "Linker":
    """A model that `biorepro train relations` wrote. Theano starts here, and not on import."""
    from bgru_attention import storage

    return storage.load(Path(path))
