"""Paper 1's network as an experiment, and our tuned system."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from bgru_attention import scorer, storage, training
from bgru_attention.baselines import svm
from bgru_attention.baselines.features import features
from bgru_attention.candidates import Candidate
from bgru_attention.instances import instance
from bgru_attention.linker import Linker
from bgru_attention.ranking import Ranking
from bgru_attention.training import Recipe
from bgru_attention.tuned import features as tuned_features
from bgru_attention.tuned.linker import TunedNetwork, TunedRecipe
from experiments.papers.bgru.experiments import SEEDS, Decided, Relations, search_from_format_1
from experiments.papers.bgru.rounds import Round
from experiments.runs.experiment import Outcome, vectors_digest
from preprocessing import settings
from preprocessing.counts import Counts
from preprocessing.settings import Changes
from preprocessing.splits import Documents
from preprocessing.tokens import folded_words
from theano_backend.epochs import Epoch

THRESHOLDS = tuple(twentieths / 20 for twentieths in range(1, 20))
_filter = lru_cache(maxsize=1)(svm.Svm)  # Outside cross-validation, every seed has the same one.


class _Fitted(NamedTuple):
    """A linker and, for each epoch, its loss and its counts on the scored documents."""

    linker: Linker
    losses: list[float]
    counts: list[Counts]


@dataclass(frozen=True)
class Network(Relations):
    """The paper's model.

    thresholds: if there are any, the one that is best inside train replaces the settings' own.
    svm_filter: if there is one, an SVM vetoes the least likely positives.
    """

    recipe: Recipe = Recipe()
    thresholds: tuple[float, ...] = ()
    svm_filter: svm.Search | None = None

    @property
    def seeds(self) -> int:
        return SEEDS

    def settings_from_format_1(self, stored: dict[str, Any]) -> dict[str, Any]:
        current: dict[str, Any] = stored | {"thresholds": []}
        current["svm_filter"] = search_from_format_1(stored.get("svm_filter"))
        current["recipe"] = {"settings": storage.fields_from_format_2(current.pop("settings"))}
        return current

    def choices(self) -> dict[str, Any]:
        filtering = settings.values(self.svm_filter) if self.svm_filter else {}
        return settings.values(self.recipe.settings) | filtering

    def idle_choices(self) -> set[str]:
        return self.recipe.settings.idle() | ({"threshold"} if self.thresholds else set())

    def with_choices(self, changes: Changes) -> "Network":
        recipe = replace(self.recipe, settings=settings.changed(self.recipe.settings, changes))
        svm_filter = self.svm_filter and settings.changed(self.svm_filter, changes)
        return replace(self, recipe=recipe, svm_filter=svm_filter)

    def instances(self, found: Sequence[Candidate]) -> list[Any]:
        return [instance(candidate, self.recipe.settings) for candidate in found]

    def read_from(self, found: Sequence[Candidate]) -> Any:
        instances = self.instances(found)
        words = (word for item in instances for word in item.words)
        return (
            instances,
            vectors_digest(self.recipe.settings.vectors, words),
            vectors_digest("pos_tags", (tag for item in instances for tag in item.tags)),
            [features(candidate) for candidate in found] if self.svm_filter else None,
        )

    def warm_up(self) -> None:
        by_label = sorted(self.candidates(self.rounds()[0].train), key=lambda c: c.label)
        few = by_label[:10] + by_label[-10:]
        next(self.recipe.epochs(few, self.schema, seed=0)).model.rank(few)

    def _fit(self, documents: Round, seed: int) -> _Fitted:
        found = self.candidates(documents.scored)
        losses, counts = [], []

        def watch(epoch: Epoch[Linker]) -> None:
            labels = epoch.model.rank(found).above(self.recipe.settings.threshold)
            losses.append(epoch.loss)
            counts.append(scorer.count_labelled(documents.scored, found, labels, self.schema))

        linker = training.fit(self.recipe, documents.train, seed, self.schema, watch=watch).model
        return _Fitted(linker, losses, counts)

    def run(self, seed: int) -> Outcome:
        every = self.rounds(seed)
        fits = [self._fit(documents, seed) for documents in every]
        losses = np.mean([fit.losses for fit in fits], axis=0)
        counts = map(Counts.total, zip(*(fit.counts for fit in fits), strict=True))
        outcome: Outcome = {
            "epochs": [
                {"loss": round(loss, 5), "dev_f1": round(total.f1, 3)}
                for loss, total in zip(losses, counts, strict=True)
            ]
        }
        inner: dict[tuple[str, ...], Linker] = {}

        def trained_on(documents: Documents) -> Linker:
            key = tuple(document.id for document in documents)
            if key not in inner:
                inner[key] = training.fit(self.recipe, documents, seed, self.schema).model
            return inner[key]

        decided = [
            self._decide(fit.linker, documents, trained_on)
            for fit, documents in zip(fits, every, strict=True)
        ]
        if seed == 0 and self.recipe.settings.attention and self.split == "dev":
            outcome["attention"] = _attention(fits[0].linker, decided[0].found)
        return outcome | self.outcome(decided)

    def _decide(
        self, linker: Linker, documents: Round, trained_on: Callable[[Documents], Linker]
    ) -> Decided:
        """Decide on a round's scored candidates, with whatever is tuned on its folds."""
        found = self.candidates(documents.scored)
        ranking = linker.rank(found)
        threshold = self.recipe.settings.threshold
        if not (self.thresholds or self.svm_filter):
            return Decided(found, ranking.above(threshold), ranking.scores, {})
        held = [self.candidates(fold.held_out) for fold in documents.folds]
        inside = Ranking.joined(
            trained_on(fold.train).rank(some)
            for fold, some in zip(documents.folds, held, strict=True)
        )
        if self.thresholds:
            every = [candidate for some in held for candidate in some]

            def f1(threshold: float) -> float:
                labels = inside.above(threshold)
                return scorer.count_labelled(documents.train, every, labels, self.schema).f1

            threshold = max(self.thresholds, key=f1)
        if not self.svm_filter:
            return Decided(
                found, ranking.above(threshold), ranking.scores, {"threshold": threshold}
            )
        model = _filter(documents.train, documents.folds, self.svm_filter, self.schema)
        least = model.filter_threshold(inside.above(threshold))
        labels = ranking.above(threshold) * (model.rank(found).scores > least)
        return Decided(found, labels, None, {"cost": model.cost, "threshold": least})


def _attention(linker: Linker, found: Sequence[Candidate]) -> dict[str, list[float]]:
    predictions = linker.network.predict(linker.instances(found))
    return {
        " ".join((candidate.document, *candidate.pair)): [round(float(w), 3) for w in weights]
        for candidate, (_, weights) in zip(found, predictions, strict=True)
        if weights is not None
    }


@dataclass(frozen=True)
class Tuned(Network):
    """Our own system. It runs as the paper's does, but reads more."""

    recipe: Recipe = TunedRecipe()

    def instances(self, found: Sequence[Candidate]) -> list[Any]:
        return [TunedNetwork.instance(candidate, self.recipe.settings) for candidate in found]

    def read_from(self, found: Sequence[Candidate]) -> Any:
        tokens = {token.text for candidate in found for token in candidate.context.tokens}
        words = (word for token in tokens for word in folded_words(token))
        return (
            super().read_from(found),
            [tuned_features.named_features(candidate) for candidate in found],
            vectors_digest(tuned_features.VECTORS, words),
        )
