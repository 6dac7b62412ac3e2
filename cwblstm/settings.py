"""Every choice in the model. The defaults are the paper's or, failing that, its authors' code's."""

from dataclasses import dataclass
from typing import Literal

from preprocessing.errors import InputError
from preprocessing.settings import Count, Few, Positive, Size, Vectors, Weight

REVISION = 2  # Raise it when the maths changes: that makes stored runs stale.


@dataclass(frozen=True)
class Architecture:
    """The choices that change the graph. The baselines and the ablations are settings of these."""

    characters: Literal["blstm", "cnn", "none"] = "blstm"
    pos: bool = True
    context: Literal["blstm", "lstm", "window"] = "blstm"
    output: Literal["crf", "wll"] = "crf"
    l2: Weight = 0.001
    window: Few = 5  # Tokens.
    cnn_widths: tuple[Few, ...] = (2, 3)  # Characters.

    def __post_init__(self) -> None:
        if self.window % 2 == 0:
            raise InputError(f"window={self.window}: a window has a middle token, so it is odd")
        if len(set(self.cnn_widths)) < len(self.cnn_widths):
            raise InputError("cnn_widths: give each width once")


@dataclass(frozen=True)
class Settings:
    architecture: Architecture = Architecture()
    vectors: Vectors | None = "glove"
    word_size: Size = 100  # Without pretrained vectors; with them, theirs.
    pos_size: Size = 10
    character_size: Size = 50
    character_units: Size = 10  # For each direction, or each width of filter.
    units: Size = 250  # For each direction.
    window_units: Size = 100
    learning_rate: Positive = 0.01
    batch: Count = 50
    epochs: Count = 25
    patience: Count = 5

    def idle(self) -> set[str]:
        """The settings that the others leave without effect."""
        architecture, idle = self.architecture, set()
        idle |= {"units"} if architecture.context == "window" else {"window", "window_units"}
        if architecture.characters != "cnn":
            idle.add("cnn_widths")
        if architecture.characters == "none":
            idle |= {"character_size", "character_units"}
        if not architecture.pos:
            idle.add("pos_size")
        if self.vectors:
            idle.add("word_size")
        return idle
