"""The SVM baseline, and the SVM as a filter on a network's positives. Both tune inside train."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bgru_attention import scorer
from bgru_attention.baselines.features import features
from bgru_attention.candidates import Candidate, candidates
from preprocessing.document import Document
from preprocessing.splits import folds


@dataclass(frozen=True)
class Search:
    """What the cross-validation tries."""

    folds: int = 5
    costs: tuple[float, ...] = (0.03, 0.1, 0.3, 1, 3, 10, 30)
    thresholds: tuple[float, ...] = tuple(tenths / 10 for tenths in range(-15, 6))


def _fit(found: Sequence[Candidate], cost: float) -> Any:
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Normalizer
    from sklearn.svm import LinearSVC

    classifier = LinearSVC(C=cost, class_weight="balanced", max_iter=20_000, random_state=0)
    pipeline = make_pipeline(DictVectorizer(), Normalizer(), classifier)
    return pipeline.fit([features(c) for c in found], [c.label for c in found])


def _margins(pipeline: Any, found: Sequence[Candidate]) -> np.ndarray:
    return pipeline.decision_function([features(c) for c in found]) if found else np.zeros(0)


class Svm:
    """A linear SVM whose cost and threshold give the best cross-validated official F."""

    def __init__(self, documents: Sequence[Document], search: Search) -> None:
        self._documents = documents
        self._search = search
        self.folds = folds(documents, search.folds)
        by_fold = [(candidates(rest), candidates(held)) for rest, held in self.folds]
        self._held_out = [candidate for _, held in by_fold for candidate in held]
        margins = {
            cost: np.concatenate([_margins(_fit(rest, cost), held) for rest, held in by_fold])
            for cost in search.costs
        }
        scores = {
            (cost, threshold): self._f1(margins[cost] > threshold)
            for cost in search.costs
            for threshold in search.thresholds
        }
        self.cost, self.threshold = max(scores, key=scores.__getitem__)
        self._held_out_margins = margins[self.cost]
        self._pipeline = _fit(candidates(documents), self.cost)

    def _f1(self, chosen: np.ndarray) -> float:
        return scorer.count_chosen(self._documents, self._held_out, chosen).f1

    def margins(self, found: Sequence[Candidate]) -> np.ndarray:
        return _margins(self._pipeline, found)

    def decide(self, found: Sequence[Candidate]) -> np.ndarray:
        return self.margins(found) > self.threshold

    def filter_threshold(self, positives: np.ndarray) -> float:
        """The margin under which to drop a network's positives.

        `positives` are its decisions on the held-out part of each of `folds`, in order.
        """
        margins = self._held_out_margins
        return max(self._search.thresholds, key=lambda t: self._f1(positives & (margins > t)))
