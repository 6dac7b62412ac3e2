"""The one way to train a tagger, for the tables, for `train` and for the bundled models."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any, ClassVar

from cwblstm.features import Example, Preparation, Prepared, examples_of
from cwblstm.network import Network
from cwblstm.settings import Settings
from cwblstm.tagger import Tagger
from preprocessing.document import Document
from preprocessing.splits import held_out_ids
from theano_backend.epochs import Epoch, Seed, Watch, best_epoch, last_epoch, unwatched


@dataclass(frozen=True)
class Recipe:
    """The paper's tagger, with these settings. `tuned` has a recipe of its own."""

    settings: Settings = Settings()
    network: ClassVar[type[Network]] = Network
    tagger: ClassVar[type[Tagger]] = Tagger

    def with_settings(self, **changes: Any) -> "Recipe":
        return replace(self, settings=replace(self.settings, **changes))

    @property
    def prepare(self) -> Preparation:
        return self.tagger.preparation(self.settings)

    def learns_nesting(self, examples: Sequence[Example]) -> bool:
        """Whether it would learn the entities that lie inside others. The paper's cannot."""
        return False

    def examples(self, examples: Sequence[Example]) -> list[Example]:
        """The sentences as a network learns from them."""
        return list(examples)

    def epochs(self, examples: Sequence[Example], seed: Seed) -> Iterator[Epoch[Tagger]]:
        """Train one network, and yield it as a tagger after each epoch."""
        for epoch in self.network.train(self.examples(examples), self.settings, seed):
            yield Epoch(epoch.number, self.tagger(epoch.model), epoch.loss)

    def finish(
        self, tagger: Tagger, examples: Sequence[Example], seed: int, watch: Watch
    ) -> Tagger:
        """Do what follows the first network's training. In the paper, nothing does."""
        return tagger

    def calibrated(self, tagger: Tagger, judge: Tagger, held_out: Sequence[Prepared]) -> Tagger:
        """Scale a tagger's confidences by how `judge` does on documents that it never learned from.

        The paper's tagger keeps its CRF's probabilities.
        """
        return tagger


def fit(
    recipe: Recipe,
    train: Sequence[Prepared],
    dev: Sequence[Prepared],
    seed: int,
    watch: Watch = unwatched,
    source_of: Callable[[Document], str] | None = None,
) -> Epoch[Tagger]:
    """Train a tagger for the number of epochs that scores best on `dev`, and return that epoch.

    Without `dev`, a fifth of `train` picks the number, and the tagger then learns from all of it.
    With `source_of`, an epoch's score is the mean of its F on each source's documents.
    """
    held = set() if dev else held_out_ids(prepared.document for prepared in train)
    fitting = [prepared for prepared in train if prepared.document.id not in held]
    picking = dev or [prepared for prepared in train if prepared.document.id in held]
    by_source = defaultdict(list)
    for prepared in picking:
        by_source[source_of(prepared.document) if source_of else ""].append(prepared)
    chosen = best_epoch(
        recipe.epochs(examples_of(fitting), seed),
        lambda tagger: fmean(tagger.evaluate(some).f1 for some in by_source.values()),
        watch,
        recipe.settings.patience,
    )
    examples = examples_of(train)
    shortened = recipe.with_settings(epochs=chosen.number)
    first = chosen if dev else last_epoch(shortened.epochs(examples, seed), watch)
    tagger = shortened.finish(first.model, examples, seed, watch)
    judge = tagger if dev else chosen.model
    return replace(chosen, model=recipe.calibrated(tagger, judge, picking))
