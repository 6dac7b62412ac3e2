"""Every choice in the model. The defaults are the paper's."""

from dataclasses import dataclass
from typing import Literal

from preprocessing.trees import SMALL_SPT

REVISION = 1  # Raise it when the maths changes: that makes stored runs stale.


@dataclass(frozen=True)
class Settings:
    tree: Literal["det", "spt", "sentence"] = "det"
    small_spt: int = SMALL_SPT
    vectors: str = "domain"
    distance_size: int = 50
    cell: Literal["gru", "lstm"] = "gru"
    attention: bool = True
    dropout: float = 0.5
    dropout_on: Literal["final", "forward", "backward"] = "final"
    rate: float = 0.001
    batch: int = 5
    epochs: int = 4
    # The paper has none of these.
    labels: bool | None = None  # Dependency labels and directions take the place of POS tags.
    target_word: bool | None = None  # The target keeps its head word.
    equivalents: bool | None = None  # A relation also holds, in training, of `Equiv` entities.
    averaging: float | None = None  # See theano_backend.parameters.averaged.
    members: int | None = None  # Networks in an ensemble.
    linear: float | None = None  # The share of a probability that comes from linear.py.
    threshold: float | None = None  # In place of 0.5.


PRESETS = {
    "paper": Settings(),
    "tuned": Settings(
        distance_size=10,
        rate=0.002,
        batch=16,
        epochs=6,
        labels=True,
        target_word=True,
        equivalents=True,
        averaging=0.7,
        members=3,
        linear=0.7,
        threshold=0.4,
    ),
}
