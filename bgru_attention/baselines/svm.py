"""The SVM baseline, and the SVM as a filter on a network's positives. Both tune inside train."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bgru_attention import scorer
from bgru_attention.baselines.features import features
from bgru_attention.candidates import Candidate, candidates
from bgru_attention.ranking import Ranking
from bgru_attention.schema import BB, Schema
from preprocessing.document import Document
from preprocessing.settings import Margin, Positive
from preprocessing.splits import Fold


@dataclass(frozen=True)
class Search:
    """What the cross-validation tries. If `balanced`, each class weighs the same in the loss."""

    costs: tuple[Positive, ...] = (0.03, 0.1, 0.3, 1, 3, 10, 30)
    thresholds: tuple[Margin, ...] = tuple(tenths / 10 for tenths in range(-15, 6))
    balanced: bool = True


_NEVER_SEEN = -99.0  # The margin of a kind that training lacks.
PLAIN = Search(thresholds=(0.0,), balanced=False)  # Nothing moves the point where it says yes.


class _Space:
    """The features of some training candidates, as a sparse matrix with rows of length 1."""

    def __init__(self, training: Sequence[dict[str, float]]) -> None:
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import Normalizer

        self._pipeline = make_pipeline(DictVectorizer(), Normalizer())
        self.training = self._pipeline.fit_transform(training)

    def matrix(self, described: Sequence[dict[str, float]]) -> Any:
        return self._pipeline.transform(described) if described else self.training[:0]


class Svm:
    """A linear SVM whose cost and threshold give the best official F over `folds` of train."""

    def __init__(
        self,
        documents: Sequence[Document],
        folds: Sequence[Fold],
        search: Search,
        schema: Schema = BB,
    ) -> None:
        self._documents = documents
        self._search = search
        self._schema = schema
        own = {document.id: candidates([document], schema) for document in documents}
        described = {c: features(c) for some in own.values() for c in some}

        def candidates_of(some: Sequence[Document]) -> list[Candidate]:
            return [candidate for document in some for candidate in own[document.id]]

        by_cost: dict[float, list[Ranking]] = {cost: [] for cost in search.costs}
        self._held_out: list[Candidate] = []
        for fold in folds:
            rest, held = candidates_of(fold.train), candidates_of(fold.held_out)
            space = _Space([described[candidate] for candidate in rest])
            matrix = space.matrix([described[candidate] for candidate in held])
            for cost, rankings in by_cost.items():
                rankings.append(self._fit(space, rest, cost)(held, matrix))
            self._held_out += held
        ranked = {cost: Ranking.joined(rankings) for cost, rankings in by_cost.items()}
        scores = {
            (cost, threshold): self._f1(ranked[cost].above(threshold))
            for cost in search.costs
            for threshold in search.thresholds
        }
        self.cost, self.threshold = max(scores, key=scores.__getitem__)
        self._held_out_margins = ranked[self.cost].scores
        self._space = _Space(list(described.values()))
        self._rank = self._fit(self._space, list(described), self.cost)

    def _fit(
        self, space: _Space, training: Sequence[Candidate], cost: float
    ) -> Callable[[Sequence[Candidate], Any], Ranking]:
        """Train, and return a function that ranks candidates, given their matrix."""
        from sklearn.svm import LinearSVC

        weights = "balanced" if self._search.balanced else None
        classifier = LinearSVC(C=cost, class_weight=weights, max_iter=20_000, random_state=0)
        classifier.fit(space.training, [candidate.label for candidate in training])
        # With two classes, scikit-learn gives the second one's margin alone.
        classes = classifier.classes_[-len(classifier.coef_) :]

        def rank(found: Sequence[Candidate], matrix: Any) -> Ranking:
            margins = np.full((len(found), len(self._schema) + 1), _NEVER_SEEN)
            margins[:, classes] = matrix @ classifier.coef_.T + classifier.intercept_
            return Ranking.of(found, margins[:, 1:], self._schema)

        return rank

    def _f1(self, labels: np.ndarray) -> float:
        return scorer.count_labelled(self._documents, self._held_out, labels, self._schema).f1

    def rank(self, found: Sequence[Candidate]) -> Ranking:
        """A candidate's score is its margin."""
        return self._rank(found, self._space.matrix(list(map(features, found))))

    def filter_threshold(self, labels: np.ndarray) -> float:
        """The margin under which to drop a network's positives.

        `labels` are its decisions on the held-out part of each fold, in order.
        """
        margins = self._held_out_margins
        return max(self._search.thresholds, key=lambda t: self._f1(labels * (margins > t)))
