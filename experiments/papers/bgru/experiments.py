"""Paper 1's experiments: its network, its baselines, and the bounds of any system."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np

from bgru_attention import scorer, storage, training
from bgru_attention.baselines import svm
from bgru_attention.baselines.features import features
from bgru_attention.candidates import Candidate, candidates
from bgru_attention.instances import instance
from bgru_attention.linker import Linker
from bgru_attention.ranking import Ranking
from bgru_attention.schema import Schema, pairs
from bgru_attention.settings import REVISION
from bgru_attention.training import Recipe
from bgru_attention.tuned import features as tuned_features
from bgru_attention.tuned.linker import TunedNetwork, TunedRecipe
from experiments.corpora.own import OwnFiles
from experiments.papers.bgru import rounds
from experiments.papers.bgru.rounds import Round, Split
from experiments.runs.experiment import Experiment, Outcome, digest, vectors_digest
from preprocessing import settings
from preprocessing.counts import Counts
from preprocessing.document import Document
from preprocessing.settings import Changes
from preprocessing.splits import Documents
from preprocessing.tokens import folded_words
from theano_backend.epochs import Epoch

SEEDS = 30
THRESHOLDS = tuple(twentieths / 20 for twentieths in range(1, 20))


class Decided(NamedTuple):
    """A round's candidates, with the class and the score that a system gave each.

    `chosen` is what it tuned inside train.
    """

    found: list[Candidate]
    labels: np.ndarray
    scores: np.ndarray | None
    chosen: dict[str, float]


@dataclass(frozen=True)
class Relations(Experiment):
    """Scored on dev or test after training on train, or by cross-validation over train and dev."""

    split: Split = "dev"
    parses: Literal["gdep", "analyser"] = "gdep"
    revision = REVISION
    predicts = "relations"

    @property
    def scored_on(self) -> str:
        return self.split

    @property
    def schema(self) -> Schema:
        return rounds.schema(self.corpus, self.given)

    def rounds(self, seed: int = 0) -> list[Round]:
        documents = rounds.parsed_splits(self.corpus, self.given, self.parses)
        return rounds.rounds(documents, self.split, seed, self.about_corpus.article_of)

    def candidates(self, documents: Iterable[Document]) -> list[Candidate]:
        return candidates(documents, self.schema)

    def check(self) -> None:
        if isinstance(self.given, OwnFiles):
            rounds.check(self.given, self.split)

    def read_from(self, found: Sequence[Candidate]) -> Any:
        """What the system sees of the candidates."""
        return None

    def inputs(self) -> str:
        every = self.rounds()
        documents = every[0].train + every[0].scored
        gold = [(d.id, *(pairs(d, k) for k in self.schema), d.equivalences) for d in documents]
        found = _candidates(Relations(self.corpus, "", self.split, self.parses, given=self.given))
        scored = [[document.id for document in each.scored] for each in every]
        return digest(gold, scored, [(c.document, c.pair) for c in found], self.read_from(found))

    def gold(self) -> list[Document]:
        documents = rounds.parsed_splits(self.corpus, self.given, self.parses)
        return sorted(rounds.scored(documents, self.split), key=lambda document: document.id)

    def count(self, predicted: dict[str, Any]) -> dict[str, Counts]:
        schema = self.schema
        return {d.id: scorer.count_kinds(d, predicted.get(d.id, ()), schema) for d in self.gold()}

    def annotated(self, document: Document, predicted: Any) -> Document:
        return scorer.with_predictions(document, predicted, self.schema)

    def outcome(self, decided: Sequence[Decided]) -> Outcome:
        """Score the rounds' decisions. Each candidate's score and truth are kept beside them."""
        found = [candidate for each in decided for candidate in each.found]
        labels = np.concatenate([each.labels for each in decided])
        documents = self.scored(scorer.predictions(found, labels, self.schema))
        for each in decided:
            if each.scores is not None:
                for candidate, score in zip(each.found, each.scores.tolist(), strict=True):
                    entry = documents[candidate.document]
                    entry.setdefault("scores", []).append(round(score, 3))
                    entry.setdefault("labels", []).append(candidate.label)
        choices = [each.chosen for each in decided]
        chosen = choices[0] if len(choices) == 1 else {"rounds": choices}
        return ({"chosen": chosen} if choices[0] else {}) | {"documents": documents}


@cache
def _candidates(experiment: Relations) -> list[Candidate]:
    """All of them, which every row on the same documents reads."""
    first, *_ = experiment.rounds()
    return experiment.candidates(first.train + first.scored)


@dataclass(frozen=True)
class Bound(Relations):
    """The floor says yes to every candidate; the ceiling, to exactly the right ones."""

    perfect: bool = False

    def run(self, seed: int) -> Outcome:
        return self.outcome(list(map(self._decide, self.rounds())))

    def _decide(self, documents: Round) -> Decided:
        found = self.candidates(documents.scored)
        if self.perfect:
            return Decided(found, np.array([c.label for c in found], int), None, {})
        seen = Counter(relation.type for d in documents.train for relation in d.relations)
        frequencies = np.tile([seen[kind.type] for kind in self.schema], (len(found), 1))
        return Decided(found, Ranking.of(found, frequencies, self.schema).labels, None, {})


def _search_from_format_1(stored: dict[str, Any] | None) -> dict[str, Any] | None:
    if stored is None:
        return None
    return {"costs": stored["costs"], "thresholds": stored["thresholds"], "balanced": True}


@dataclass(frozen=True)
class Svm(Relations):
    search: svm.Search = svm.Search()

    @property
    def seeds(self) -> int:
        """Nothing is random but the folds."""
        return SEEDS if self.split == "cv" else 1

    def settings_from_format_1(self, stored: dict[str, Any]) -> dict[str, Any]:
        return stored | {"search": _search_from_format_1(stored["search"])}

    def choices(self) -> dict[str, Any]:
        return settings.values(self.search)

    def with_choices(self, changes: Changes) -> "Svm":
        return replace(self, search=settings.changed(self.search, changes))

    def read_from(self, found: Sequence[Candidate]) -> Any:
        return [features(candidate) for candidate in found]

    def run(self, seed: int) -> Outcome:
        return self.outcome(list(map(self._decide, self.rounds(seed))))

    def _decide(self, documents: Round) -> Decided:
        model = svm.Svm(documents.train, documents.folds, self.search, self.schema)
        found = self.candidates(documents.scored)
        ranking = model.rank(found)
        chosen = {"cost": model.cost, "threshold": model.threshold}
        return Decided(found, ranking.above(model.threshold), ranking.scores, chosen)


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
        current["svm_filter"] = _search_from_format_1(stored.get("svm_filter"))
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
        model = svm.Svm(documents.train, documents.folds, self.svm_filter, self.schema)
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
