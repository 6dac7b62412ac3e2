"""Li, Wan, Zheng and Wang (2018): an attention BGRU that finds where bacteria live.

The paper is in `instances`, `graph`, `network` and `training`. What we added is in `tuned`.
"""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bgru_attention.linker import Linker


def load(model: str | PathLike[str] = "lives-in") -> "Linker":
    """Load the bundled linker, or a file from `biorepro train relations`."""
    from bgru_attention import storage, trained

    return storage.load(trained.MODELS.path(model))
