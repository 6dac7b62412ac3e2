"""Every choice in the model. The defaults are the paper's."""

from dataclasses import dataclass
from typing import Literal

from preprocessing.settings import Count, Dropped, Positive, Share, Size, Vectors
from preprocessing.trees import SMALL_SPT

REVISION = 1  # Raise it when the maths changes: that makes stored runs stale.
GRU_GATES = "rzh"


@dataclass(frozen=True)
class Settings:
    tree: Literal["det", "spt", "sentence"] = "det"
    small_spt: Count = SMALL_SPT
    masked: Literal["head", "whole"] = "head"  # The tokens that entity_1 and entity_2 replace.
    vectors: Vectors = "domain"
    distance_size: Size = 50
    cell: Literal["gru", "lstm"] = "gru"
    lstm_biases: bool = True  # With learned first states. The GRU has neither.
    units: Size | None = None  # The hidden size; None is the input size.
    attention: bool = True
    dropout: Dropped = 0.5
    dropout_on: Literal["final", "forward", "backward"] = "final"
    learning_rate: Positive = 0.001
    batch: Count = 5
    epochs: Count = 4
    threshold: Share = 0.5  # A pair is related if its probability is above this.

    def idle(self) -> set[str]:
        """The settings that the others leave without effect."""
        idle = set()
        if self.tree != "det":
            idle.add("small_spt")
        if self.cell != "lstm":
            idle.add("lstm_biases")
        return idle
