"""Paper 1's experiments on BB-event."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

import numpy as np

from bgru_attention import baselines, linear, scorer
from bgru_attention.candidates import Candidate, candidates
from bgru_attention.instances import instance
from bgru_attention.schema import BB
from bgru_attention.settings import REVISION, Settings
from bgru_attention.svm_features import features
from experiments.corpora import bb, samples
from experiments.tasks import Experiment, Outcome, digest, vectors_digest
from preprocessing import analyser
from preprocessing.counts import Counts
from preprocessing.document import Document
from preprocessing.splits import Documents, folds
from preprocessing.tokens import folded_words

SEEDS = 30
FOLDS = 5


@cache
def _parsed(corpus: str, parses: str, split: str) -> Documents:
    if corpus == "bb" and parses == "gdep":
        return bb.with_gdep_parses(split)
    raw = bb.documents(split) if corpus == "bb" else getattr(samples.biotopes(), split)
    return tuple(map(analyser.bundled().analyse, raw))


@cache
def _svm(corpus: str, parses: str, search: baselines.Search) -> baselines.Svm:
    return baselines.Svm(_parsed(corpus, parses, "train"), search)


@dataclass(frozen=True)
class Relations(Experiment):
    """Scored on dev after training on train, or by cross-validation over both."""

    split: Literal["dev", "cv"] = "dev"
    parses: Literal["gdep", "analyser"] = "gdep"
    revision = REVISION

    @property
    def seeds(self) -> int:
        return 1

    def rounds(self) -> list[tuple[Documents, Documents]]:
        """The training and the scored documents of each model in a run."""
        train, dev = (_parsed(self.corpus, self.parses, split) for split in ("train", "dev"))
        return folds(train + dev, FOLDS) if self.split == "cv" else [(train, dev)]

    def read_from(self, found: Sequence[Candidate]) -> Any:
        """What the system sees of the candidates."""
        return None

    def inputs(self) -> str:
        rounds = self.rounds()
        documents = [*rounds[0][0], *rounds[0][1]]
        gold = [(d.id, scorer.events(d), d.equivalences) for d in documents]
        found = candidates(documents)
        scored = [[d.id for d in held] for _, held in rounds]
        return digest(gold, scored, [(c.document, c.pair) for c in found], self.read_from(found))

    def gold(self) -> list[Document]:
        return sorted((d for _, held in self.rounds() for d in held), key=lambda d: d.id)

    def count(self, predicted: dict[str, Any]) -> dict[str, Counts]:
        return {d.id: scorer.count(d, predicted.get(d.id, ())) for d in self.gold()}

    def outcome(self, found: Sequence[Candidate], chosen: Any) -> Outcome:
        return {"documents": self.scored(baselines.pairs_by_document(found, chosen))}


@dataclass(frozen=True)
class Bound(Relations):
    """The floor says yes to every candidate; the ceiling, to exactly the right ones."""

    perfect: bool = False

    def run(self, seed: int) -> Outcome:
        found = candidates(self.gold())
        return self.outcome(found, [c.label or not self.perfect for c in found])


@dataclass(frozen=True)
class Svm(Relations):
    search: baselines.Search = baselines.Search()

    def read_from(self, found: Sequence[Candidate]) -> Any:
        return [features(candidate) for candidate in found]

    def run(self, seed: int) -> Outcome:
        svm, found = _svm(self.corpus, self.parses, self.search), candidates(self.gold())
        chosen = {"cost": svm.cost, "threshold": svm.threshold}
        return {"chosen": chosen} | self.outcome(found, svm.margins(found) > svm.threshold)


@dataclass(frozen=True)
class Network(Relations):
    """With `svm_filter`, the SVM vetoes the positives that it finds least likely."""

    settings: Settings = Settings()
    svm_filter: baselines.Search | None = None

    @property
    def seeds(self) -> int:
        return SEEDS

    def read_from(self, found: Sequence[Candidate]) -> Any:
        items = [instance(candidate, self.settings) for candidate in found]
        return (
            items,
            vectors_digest(self.settings.vectors, (w for item in items for w in item.words)),
            vectors_digest("pos_tags", (tag for item in items for tag in item.tags)),
            self.svm_filter and [features(candidate) for candidate in found],
        )

    def warm_up(self) -> None:
        few = candidates(self.rounds()[0][0])[:5]
        replace(self, settings=replace(self.settings, epochs=1)).fit(few, few, 0)
        if self.svm_filter:
            _svm(self.corpus, self.parses, self.svm_filter)

    def fit(
        self, train: Sequence[Candidate], found: Sequence[Candidate], seed: int
    ) -> tuple[list[float], np.ndarray, list[Any]]:
        """Each epoch's loss and its decisions on `found`, and the last epoch's attention."""
        from bgru_attention import model

        items = [instance(candidate, self.settings) for candidate in found]
        losses, decisions = [], []
        for trained, loss in model.train(
            [instance(c, self.settings) for c in train], self.settings, seed
        ):
            predictions = trained.predict(items)
            losses.append(loss)
            decisions.append([prediction.probability > 0.5 for prediction in predictions])
        return losses, np.array(decisions, bool), [p.attention for p in predictions]

    def run(self, seed: int) -> Outcome:
        rounds = self.rounds()
        scored = [document for _, held in rounds for document in held]
        found = candidates(scored)
        fits = [self.fit(candidates(train), candidates(held), seed) for train, held in rounds]
        decisions = np.concatenate([fit[1] for fit in fits], axis=1)
        losses = np.mean([fit[0] for fit in fits], axis=0)
        epochs = [
            {"loss": round(loss, 5), "dev_f1": round(baselines.f1(scored, found, chosen), 3)}
            for loss, chosen in zip(losses, decisions, strict=True)
        ]
        outcome: Outcome = {"epochs": epochs}
        chosen = decisions[-1]
        if self.svm_filter:
            svm = _svm(self.corpus, self.parses, self.svm_filter)
            inside = [self.fit(train, held, seed)[1][-1] for train, held in svm.folds]
            threshold = svm.filter_threshold(np.concatenate(inside))
            outcome["chosen"] = {"cost": svm.cost, "threshold": threshold}
            chosen = chosen & (svm.margins(found) > threshold)
        if seed == 0 and self.settings.attention and self.split == "dev":
            outcome["attention"] = {
                " ".join((c.document, *c.pair)): [round(float(w), 3) for w in weights]
                for c, weights in zip(found, fits[0][2], strict=True)
            }
        return outcome | self.outcome(found, chosen)


@dataclass(frozen=True)
class Ensemble(Network):
    """A whole linker, as `train relations` makes one, for a fixed number of epochs."""

    def read_from(self, found: Sequence[Candidate]) -> Any:
        tokens = {token.text for candidate in found for token in candidate.sentence}
        return (
            super().read_from(found),
            [linear.features(candidate) for candidate in found],
            vectors_digest(linear.VECTORS, (word for t in tokens for word in folded_words(t))),
        )

    def run(self, seed: int) -> Outcome:
        from bgru_attention import training

        predicted = {
            document.id: scorer.events(document)
            for train, held in self.rounds()
            for document in training.fit(train, BB, self.settings, seed).annotate(held)
        }
        return {"documents": self.scored(predicted)}
