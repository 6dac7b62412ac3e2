"""Every choice in the model. The defaults are the paper's or, failing that, its authors' code's."""

from dataclasses import dataclass
from typing import Literal

REVISION = 2  # Raise it when the maths changes: that makes stored runs stale.


@dataclass(frozen=True)
class Architecture:
    """The choices that change the graph. The baselines and the ablations are settings of these."""

    characters: Literal["blstm", "cnn", "none"] = "blstm"
    pos: bool = True
    context: Literal["blstm", "lstm", "window"] = "blstm"
    output: Literal["crf", "wll"] = "crf"
    l2: float = 0.001
    window: int = 5  # Tokens.
    cnn_widths: tuple[int, ...] = (2, 3)  # Characters.


@dataclass(frozen=True)
class Settings:
    architecture: Architecture = Architecture()
    vectors: str | None = "glove"
    word_size: int = 100  # Without pretrained vectors; with them, theirs.
    pos_size: int = 10
    character_size: int = 50
    character_units: int = 10  # For each direction, or each width of filter.
    units: int = 250  # For each direction.
    window_units: int = 100
    learning_rate: float = 0.01
    batch: int = 50
    epochs: int = 25
    patience: int = 5
