"""Every choice in the model. The defaults are the paper's."""

from dataclasses import dataclass
from typing import Literal

from preprocessing.trees import SMALL_SPT

REVISION = 1  # Raise it when the maths changes: that makes stored runs stale.
GRU_GATES = "rzh"


@dataclass(frozen=True)
class Settings:
    tree: Literal["det", "spt", "sentence"] = "det"
    small_spt: int = SMALL_SPT
    masked: Literal["head", "whole"] = "head"  # The tokens that entity_1 and entity_2 replace.
    vectors: str = "domain"
    distance_size: int = 50
    cell: Literal["gru", "lstm"] = "gru"
    lstm_biases: bool = True  # With learned first states. The GRU has neither.
    units: int | None = None  # The hidden size; None is the input size.
    attention: bool = True
    dropout: float = 0.5
    dropout_on: Literal["final", "forward", "backward"] = "final"
    learning_rate: float = 0.001
    batch: int = 5
    epochs: int = 4
    threshold: float = 0.5  # A pair is related if its probability is above this.
