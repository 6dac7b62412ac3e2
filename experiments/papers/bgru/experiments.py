"""What paper 1's experiments share; its SVM baseline; and the bounds of any system."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np

from bgru_attention import scorer
from bgru_attention.baselines import svm
from bgru_attention.baselines.features import features
from bgru_attention.candidates import Candidate, candidates
from bgru_attention.ranking import Ranking
from bgru_attention.schema import Schema, pairs
from bgru_attention.settings import REVISION
from experiments.corpora.own import OwnFiles
from experiments.papers.bgru import rounds
from experiments.papers.bgru.rounds import Round, Split
from experiments.runs.experiment import Experiment, Outcome, digest
from preprocessing import settings
from preprocessing.counts import Counts
from preprocessing.document import Document
from preprocessing.settings import Changes

SEEDS = 30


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


def search_from_format_1(stored: dict[str, Any] | None) -> dict[str, Any] | None:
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
        return stored | {"search": search_from_format_1(stored["search"])}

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
