"""The paper's settings with our values, and those that the paper lacks."""

from dataclasses import dataclass

from bgru_attention.settings import Settings


@dataclass(frozen=True)
class TunedSettings(Settings):
    distance_size: int = 10
    learning_rate: float = 0.002
    batch: int = 16
    epochs: int = 6
    threshold: float = 0.4

    averaging: float = 0.7  # The share of earlier epochs in the running mean of the weights.
    members: int = 3  # Networks in the ensemble.
    regression_share: float = 0.7  # Of each probability. The networks' mean gives the rest.
    regression_cost: float = 3  # C, the inverse of the strength of its L2 penalty.
