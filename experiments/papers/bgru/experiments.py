"""Paper 1's experiments on BB-event."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np

from bgru_attention import scorer, storage, training
from bgru_attention.baselines import svm
from bgru_attention.baselines.features import features
from bgru_attention.candidates import Candidate, candidates
from bgru_attention.instances import instance
from bgru_attention.linker import Linker
from bgru_attention.settings import REVISION
from bgru_attention.training import Recipe
from bgru_attention.tuned import features as tuned_features
from bgru_attention.tuned.linker import TunedNetwork, TunedRecipe
from experiments.corpora import registry
from experiments.runs.experiment import Experiment, Outcome, digest, vectors_digest
from preprocessing import analyser
from preprocessing.counts import Counts
from preprocessing.document import Document
from preprocessing.splits import Documents, folds
from preprocessing.tokens import folded_words
from theano_backend.epochs import Epoch

SEEDS = 30
FOLDS = 5


class Round(NamedTuple):
    """The documents that one model learns from, and those that it is scored on."""

    train: Documents
    scored: Documents


@cache
def _rounds(corpus: str, parses: str, split: str) -> list[Round]:
    with_gdep = registry.CORPORA[corpus].gdep
    if with_gdep and parses == "gdep":
        train, dev, _ = with_gdep()
    else:
        train, dev, _ = (tuple(map(analyser.bundled().analyse, s)) for s in registry.load(corpus))
    if split == "cv":
        return [Round(*fold) for fold in folds(train + dev, FOLDS)]
    return [Round(train, dev)]


@cache
def _svm(corpus: str, parses: str, split: str, number: int, search: svm.Search) -> svm.Svm:
    return svm.Svm(_rounds(corpus, parses, split)[number].train, search)


@dataclass(frozen=True)
class Relations(Experiment):
    """Scored on dev after training on train, or by cross-validation over both."""

    split: Literal["dev", "cv"] = "dev"
    parses: Literal["gdep", "analyser"] = "gdep"
    revision = REVISION

    @property
    def scored_on(self) -> str:
        return self.split

    def rounds(self) -> list[Round]:
        return _rounds(self.corpus, self.parses, self.split)

    def svms(self, search: svm.Search) -> list[svm.Svm]:
        """An SVM for each round, trained and tuned on that round's training documents alone."""
        numbers = range(len(self.rounds()))
        return [_svm(self.corpus, self.parses, self.split, n, search) for n in numbers]

    def read_from(self, found: Sequence[Candidate]) -> Any:
        """What the system sees of the candidates."""
        return None

    def inputs(self) -> str:
        rounds = self.rounds()
        documents = [*rounds[0].train, *rounds[0].scored]
        gold = [(d.id, scorer.events(d), d.equivalences) for d in documents]
        found = candidates(documents)
        scored = [[document.id for document in each.scored] for each in rounds]
        return digest(gold, scored, [(c.document, c.pair) for c in found], self.read_from(found))

    def gold(self) -> list[Document]:
        return sorted((d for each in self.rounds() for d in each.scored), key=lambda d: d.id)

    def candidates(self) -> list[list[Candidate]]:
        """Those that each round is scored on."""
        return [candidates(each.scored) for each in self.rounds()]

    def count(self, predicted: dict[str, Any]) -> dict[str, Counts]:
        return {d.id: scorer.count(d, predicted.get(d.id, ())) for d in self.gold()}

    def outcome(self, found: Iterable[list[Candidate]], chosen: Iterable[Any]) -> Outcome:
        """Score each round's yes or no for each of its candidates."""
        predicted: dict[str, Any] = {}
        for some, decisions in zip(found, chosen, strict=True):
            predicted |= scorer.chosen_pairs(some, decisions)
        return {"documents": self.scored(predicted)}


@dataclass(frozen=True)
class Bound(Relations):
    """The floor says yes to every candidate; the ceiling, to exactly the right ones."""

    perfect: bool = False

    def run(self, seed: int) -> Outcome:
        found = self.candidates()
        chosen = ([c.label if self.perfect else True for c in some] for some in found)
        return self.outcome(found, chosen)


def _choices(choices: list[dict[str, float]]) -> Outcome:
    """What was tuned inside train: for the one round, or for each."""
    return {"chosen": choices[0] if len(choices) == 1 else {"rounds": choices}}


@dataclass(frozen=True)
class Svm(Relations):
    search: svm.Search = svm.Search()

    def read_from(self, found: Sequence[Candidate]) -> Any:
        return [features(candidate) for candidate in found]

    def run(self, seed: int) -> Outcome:
        found, svms = self.candidates(), self.svms(self.search)
        chosen = (model.decide(some) for model, some in zip(svms, found, strict=True))
        choices = [{"cost": model.cost, "threshold": model.threshold} for model in svms]
        return _choices(choices) | self.outcome(found, chosen)


class _Fitted(NamedTuple):
    """A linker and, for each epoch, its loss and its counts on the scored documents."""

    linker: Linker
    losses: list[float]
    counts: list[Counts]


def _decisions(linker: Linker, found: Sequence[Candidate]) -> np.ndarray:
    return np.array([relation is not None for relation in linker.decide(found)], bool)


@dataclass(frozen=True)
class Network(Relations):
    """The paper's model. With `svm_filter`, an SVM vetoes the least likely positives."""

    recipe: Recipe = Recipe()
    svm_filter: svm.Search | None = None

    @property
    def seeds(self) -> int:
        return SEEDS

    def settings_from_format_1(self, stored: dict[str, Any]) -> dict[str, Any]:
        current: dict[str, Any] = {"svm_filter": None} | stored
        current["recipe"] = {"settings": storage.fields_from_format_2(current.pop("settings"))}
        return current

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
        few = [document for document in self.rounds()[0].train if document.relations][:3]
        training.fit(self.recipe.with_settings(epochs=1), few, seed=0).model.annotate(few)
        if self.svm_filter:
            self.svms(self.svm_filter)

    def _fit(self, documents: Round, found: Sequence[Candidate], seed: int) -> _Fitted:
        losses, counts = [], []

        def watch(epoch: Epoch[Linker]) -> None:
            losses.append(epoch.loss)
            counts.append(scorer.count_chosen(documents.scored, found, epoch.model.decide(found)))

        linker = training.fit(self.recipe, documents.train, seed, watch=watch).model
        return _Fitted(linker, losses, counts)

    def run(self, seed: int) -> Outcome:
        found = self.candidates()
        fits = [self._fit(*each, seed) for each in zip(self.rounds(), found, strict=True)]
        losses = np.mean([fit.losses for fit in fits], axis=0)
        counts = map(Counts.total, zip(*(fit.counts for fit in fits), strict=True))
        outcome: Outcome = {
            "epochs": [
                {"loss": round(loss, 5), "dev_f1": round(total.f1, 3)}
                for loss, total in zip(losses, counts, strict=True)
            ]
        }
        chosen = [_decisions(fit.linker, some) for fit, some in zip(fits, found, strict=True)]
        if self.svm_filter:
            choices = []
            for model, some, decisions in zip(
                self.svms(self.svm_filter), found, chosen, strict=True
            ):
                threshold = self._filter_threshold(model, seed)
                decisions &= model.margins(some) > threshold
                choices.append({"cost": model.cost, "threshold": threshold})
            outcome |= _choices(choices)
        if seed == 0 and self.recipe.settings.attention and self.split == "dev":
            outcome["attention"] = _attention(fits[0].linker, found[0])
        return outcome | self.outcome(found, chosen)

    def _filter_threshold(self, model: svm.Svm, seed: int) -> float:
        """Choose it from the network's decisions on each of the SVM's own folds."""
        decisions = [
            _decisions(training.fit(self.recipe, train, seed).model, candidates(held))
            for train, held in model.folds
        ]
        return model.filter_threshold(np.concatenate(decisions))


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
