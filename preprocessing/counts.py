"""True positives, false positives and misses, and the scores that they give, in percent."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Counts(NamedTuple):
    tp: int = 0
    fp: int = 0
    fn: int = 0

    @classmethod
    def total(cls, parts: Iterable[Sequence[int]]) -> "Counts":
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def precision(self) -> float:
        return 100 * self.tp / (self.tp + self.fp or 1)

    @property
    def recall(self) -> float:
        return 100 * self.tp / (self.tp + self.fn or 1)

    @property
    def f1(self) -> float:
        return 200 * self.tp / (2 * self.tp + self.fp + self.fn or 1)

    def summary(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **self._asdict()}
