"""The paper's settings with our values, and those that the paper lacks."""

from dataclasses import dataclass

from cwblstm.settings import Architecture, Settings

REVISION = 1  # Raise it when the maths changes: that makes stored runs stale.


@dataclass(frozen=True)
class TunedSettings(Settings):
    architecture: Architecture = Architecture(characters="cnn", l2=0)
    vectors: str | None = None
    word_size: int = 25
    character_size: int = 25
    character_units: int = 40
    units: int = 100
    learning_rate: float = 0.003
    batch: int = 32
    patience: int = 10

    frozen: tuple[str, ...] = ("glove", "subwords")  # Tables that are read, and never trained.
    dropout: float = 0.4  # On each token's features, and on the context's output.
    word_dropout: float = 0.3  # The probability that a token's trained vector is the rare one.
    averaging: float = 0.7  # The share of earlier epochs in the running mean of the weights.
    members: int = 3  # Networks in the ensemble.
