"""Timing the two recurrent cells against each other."""

from collections.abc import Iterator
from dataclasses import dataclass

from bgru_attention.training import Recipe
from experiments.papers.bgru.networks import Network
from experiments.runs.experiment import Outcome, run_clock
from theano_backend import engines


@dataclass(frozen=True)
class CellTimes(Network):
    """The GRU's and the LSTM's training time. They take turns by epoch, so both meet any load."""

    describes = True
    runs_alone = True
    measures = ("training seconds",)

    def idle_choices(self) -> set[str]:
        return {"cell", "threshold"}

    def _recipes(self) -> dict[str, Recipe]:
        return {cell: self.recipe.with_settings(cell=cell) for cell in ("gru", "lstm")}

    def warm_up(self) -> None:
        for recipe in self._recipes().values():
            Network(self.corpus, "", self.split, recipe=recipe, given=self.given).warm_up()

    def faults(self, outcome: Outcome) -> Iterator[str]:
        """A time cannot be checked."""
        yield from ()

    def run(self, seed: int) -> Outcome:
        if engines.current().fixed_shapes:  # The first pass compiles this seed's shapes.
            self._seconds(seed)
        return {"measures": {"training seconds": self._seconds(seed)}, "documents": {}}

    def _seconds(self, seed: int) -> dict[str, float]:
        clock = run_clock()
        found = self.candidates(self.rounds()[0].train)
        epochs = {cell: r.epochs(found, self.schema, seed) for cell, r in self._recipes().items()}
        seconds = dict.fromkeys(epochs, 0.0)
        for epoch in range(self.recipe.settings.epochs):
            for cell in sorted(epochs, reverse=(seed + epoch) % 2 == 1):
                started = clock()
                next(epochs[cell])
                seconds[cell] += clock() - started
        return {cell: round(value, 3) for cell, value in seconds.items()}
