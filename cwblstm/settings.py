"""Every choice in the model. The defaults are the paper's or, failing that, its authors' code's."""

from dataclasses import dataclass
from typing import Literal

REVISION = 1  # Raise it when the maths changes: that makes stored runs stale.

CNN_WIDTHS = (2, 3)
WINDOW = 5


@dataclass(frozen=True)
class Architecture:
    """The choices that change the graph."""

    characters: Literal["blstm", "cnn", "none"] = "blstm"
    pos: bool = True
    context: Literal["blstm", "lstm", "window"] = "blstm"
    output: Literal["crf", "wll"] = "crf"
    l2: float = 0.001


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
    rate: float = 0.01
    batch: int = 50
    epochs: int = 25
    patience: int = 5
    # The paper has none of these.
    frozen: tuple[str, ...] | None = None  # Tables of vectors that are read, and never trained.
    long_forms: bool | None = None  # A short form has the frozen vectors of its long form.
    dropout: float | None = None  # On each token's features, and on the context's output.
    word_dropout: float | None = None  # The chance that a token's trained vector is the rare one.
    bioes: bool | None = None
    averaging: float | None = None  # See theano_backend.parameters.averaged.
    members: int | None = None  # Networks in an ensemble.


PRESETS = {
    "paper": Settings(),
    "tuned": Settings(
        Architecture(characters="cnn", l2=0),
        vectors=None,
        word_size=25,
        character_size=25,
        character_units=40,
        units=100,
        rate=0.003,
        batch=32,
        patience=10,
        frozen=("glove", "subwords"),
        long_forms=True,
        dropout=0.4,
        word_dropout=0.3,
        bioes=True,
        averaging=0.7,
        members=3,
    ),
}
