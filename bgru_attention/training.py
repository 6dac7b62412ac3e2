"""The one way to train a linker, for the tables, `train`, `submission` and the bundled model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bgru_attention.candidates import Candidate, candidates, parsed
from bgru_attention.instances import instance
from bgru_attention.linker import Linker
from bgru_attention.network import Network
from bgru_attention.schema import BB, Schema
from bgru_attention.settings import Settings
from preprocessing.document import Document
from theano_backend.epochs import Epoch, Watch, best_epoch, last_epoch, unwatched

Trial = tuple[Linker, Sequence[Document]]  # A linker, and documents that it never learned from.


@dataclass(frozen=True)
class Recipe:
    """The paper's model, with these settings. `tuned` has a recipe of its own."""

    settings: Settings = Settings()

    def with_settings(self, **changes: Any) -> "Recipe":
        return replace(self, settings=replace(self.settings, **changes))

    def examples(self, documents: Sequence[Document], schema: Schema) -> list[Candidate]:
        """The labelled candidates to learn from."""
        return candidates(documents, schema)

    def epochs(
        self, found: Sequence[Candidate], schema: Schema, seed: int
    ) -> Iterator[Epoch[Linker]]:
        """Train one network, and yield it as a linker after each epoch."""
        instances = [instance(candidate, self.settings) for candidate in found]
        for epoch in Network.train(instances, self.settings, len(schema) + 1, seed):
            yield Epoch(epoch.number, Linker(epoch.model, schema), epoch.loss)

    def finish(self, linker: Linker, found: Sequence[Candidate], seed: int) -> Linker:
        """Do what follows the first network's training. In the paper, nothing does."""
        return linker

    def calibrated(self, linker: Linker, trials: Iterable[Trial]) -> Linker:
        """Scale a linker's confidences by how each trial's linker does on its documents.

        The paper's model keeps its probabilities.
        """
        return linker


def pick_epoch(
    epochs: Iterator[Epoch[Linker]], dev: Sequence[Document], watch: Watch = unwatched
) -> Epoch[Linker]:
    """The epoch that scores best on `dev`; of equals, the latest. The paper picks none."""
    picking = list(map(parsed, dev))
    return best_epoch(epochs, lambda linker: linker.evaluate(picking).f1, watch, later_wins=True)


def fit(
    recipe: Recipe,
    train: Sequence[Document],
    seed: int,
    schema: Schema = BB,
    dev: Sequence[Document] = (),
    watch: Watch = unwatched,
) -> Epoch[Linker]:
    """Train a linker for the recipe's number of epochs or, with `dev`, for the best number."""
    found = recipe.examples(train, schema)
    epochs = recipe.epochs(found, schema, seed)
    chosen = pick_epoch(epochs, dev, watch) if dev else last_epoch(epochs, watch)
    linker = recipe.with_settings(epochs=chosen.number).finish(chosen.model, found, seed)
    return replace(chosen, model=linker)
