"""The paper's settings with our values, and those that the paper lacks."""

from dataclasses import dataclass

from bgru_attention.settings import Settings
from preprocessing.settings import Count, Dropped, Few, Positive, Share, Size


@dataclass(frozen=True)
class TunedSettings(Settings):
    distance_size: Size = 10
    learning_rate: Positive = 0.002
    batch: Count = 16
    epochs: Count = 6
    threshold: Share = 0.4

    averaging: Dropped = 0.7  # The share of earlier epochs in the running mean of the weights.
    members: Few = 3  # Networks in the ensemble.
    regression_share: Share = 0.7  # Of each probability. The networks' mean gives the rest.
    regression_cost: Positive = 3  # C, the inverse of the strength of its L2 penalty.
