"""Li, Wan, Zheng and Wang (2018): an attention BGRU that finds where bacteria live."""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bgru_attention.linker import Linker


def load(model: str | PathLike[str] = "lives-in") -> "Linker":
    """The bundled linker, or a file from `biorepro train relations`. Theano starts here."""
    from bgru_attention import storage
    from preprocessing import assets

    return storage.load(assets.model_path(model, assets.LINKERS))
