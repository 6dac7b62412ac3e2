"""The paper's settings with our values, and those that the paper lacks."""

from dataclasses import dataclass

from cwblstm.settings import Architecture, Settings
from preprocessing.settings import Count, Dropped, Few, Positive, Size, Vectors

REVISION = 1  # Raise it when the maths changes: that makes stored runs stale.


@dataclass(frozen=True)
class TunedSettings(Settings):
    architecture: Architecture = Architecture(characters="cnn", l2=0)
    vectors: Vectors | None = None
    word_size: Size = 25
    character_size: Size = 25
    character_units: Size = 40
    units: Size = 100
    learning_rate: Positive = 0.003
    batch: Count = 32
    patience: Count = 10

    frozen: tuple[Vectors, ...] = ("glove", "subwords")  # Tables that are read, and never trained.
    dropout: Dropped = 0.4  # On each token's features, and on the context's output.
    word_dropout: Dropped = 0.3  # The probability that a token's trained vector is the rare one.
    averaging: Dropped = 0.7  # The share of earlier epochs in the running mean of the weights.
    members: Few = 3  # Networks in the ensemble.
    recased: Dropped = 0  # The share of sentences that each epoch reads in another letter case.
    repairs: bool = False  # Whether rules mend the entities' edges and short forms.

    @property
    def any_case(self) -> bool:
        """Whether it has learned to read text that is all in one letter case."""
        return self.recased > 0
