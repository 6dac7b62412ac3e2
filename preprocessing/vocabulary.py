"""Which row of an embedding table a symbol has."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy

import numpy as np

from preprocessing.vectors.table import Vectors

RARE = "<rare>"


class Vocabulary:
    """Row 0 stands for every symbol that has no row of its own."""

    def __init__(self, symbols: Sequence[str]) -> None:
        self.symbols = list(symbols)
        self._index = {symbol: row for row, symbol in enumerate(symbols)}

    @classmethod
    def of(cls, training: Iterable[str], pretrained: Vectors | None = None) -> "Vocabulary":
        """Symbols seen once and without a pretrained vector share row 0, which trains that row."""
        counts = Counter(training)
        kept = (s for s, n in counts.items() if n > 1 or (pretrained and s in pretrained))
        return cls([RARE, *sorted(set(kept) - {RARE})])

    def __len__(self) -> int:
        return len(self.symbols)

    def ids(self, symbols: Iterable[str]) -> list[int]:
        row = self._index.get
        return [row(symbol, 0) for symbol in symbols]

    def table(self, rng: np.random.Generator, size: int, pretrained: Vectors | None) -> np.ndarray:
        """Pretrained rows where there are any, and otherwise uniform within sqrt(3 / size)."""
        bound = (3 / size) ** 0.5
        table = rng.uniform(-bound, bound, (len(self), size)).astype(np.float32)
        if pretrained:
            known = [symbol for symbol in self.symbols if symbol in pretrained]
            table[self.ids(known)] = pretrained.rows(known)
        return table

    def extended(
        self, table: np.ndarray, symbols: Iterable[str], pretrained: Vectors | None
    ) -> tuple["Vocabulary", np.ndarray]:
        """A trained table with rows added, so that an unseen word gets its pretrained vector."""
        if not pretrained:
            return self, table
        new = sorted(s for s in set(symbols) if s not in self._index and s in pretrained)
        if not new:
            return self, table
        wider = copy(self)  # Indexing every symbol again would take as long as tagging a sentence.
        wider.symbols = self.symbols + new
        wider._index = self._index | {symbol: row for row, symbol in enumerate(new, len(self))}
        return wider, np.concatenate([table, pretrained.rows(new)])
