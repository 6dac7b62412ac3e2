"""Sahu and Anand (2017): CWBLSTM, a character and word BiLSTM-CRF that tags entities."""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cwblstm.tagger import Tagger


def load(model: str | PathLike[str]) -> "Tagger":
    """A bundled tagger by its name, or a file from `biorepro train ner`. Theano starts here."""
    from cwblstm import storage
    from cwblstm.tagger import Tagger
    from preprocessing import assets

    return Tagger(storage.load(assets.model_path(model, assets.TAGGERS)))
