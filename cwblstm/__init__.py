"""Sahu and Anand (2017): CWBLSTM, a character and word BiLSTM-CRF that tags entities.

The paper is in `graph`, `crf`, `network` and `training`. What we added is in `tuned`.
"""

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cwblstm.tagger import Tagger


def load(model: str | PathLike[str]) -> "Tagger":
    """Load a bundled tagger by its name, or a file from `biorepro train ner`."""
    from cwblstm import storage, trained

    return storage.load(trained.MODELS.path(model))
