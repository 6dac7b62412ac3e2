"""Sahu and Anand (2017): CWBLSTM, a character and word BiLSTM-CRF that tags entities."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cwblstm.tagger import Tagger


def load(path: str | PathLike[str]) -> "Tagger":
    """A model that `biorepro train ner` wrote. Theano starts here, and not on import."""
    from cwblstm import storage
    from cwblstm.tagger import Tagger

    return Tagger(storage.load(Path(path)))
