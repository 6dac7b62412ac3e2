"""The logistic regression, which gives most of the `tuned` model's probabilities."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special

from bgru_attention.candidates import Candidate
from bgru_attention.tuned import features
from preprocessing.vectors import table

_UNSEEN_BIAS = -30.0  # That of a class with no example: its probability is all but 0.


def width(names: Sequence[str]) -> int:
    """The number of features: the named ones, and the numbers of the mean vectors."""
    return len(names) + len(features.VECTOR_SCALES) * table.load(features.VECTORS).size


def design_matrix(
    found: Sequence[Candidate], named: Iterable[Mapping[str, float]], columns: Mapping[str, int]
) -> sparse.csr_matrix:
    """A row for each candidate: its `named` features that have a column, then its mean vectors."""
    values, indices, row_ends = [], [], [0]
    for row in named:
        known = [name for name in row if name in columns]
        values += [row[name] for name in known]
        indices += [columns[name] for name in known]
        row_ends.append(len(values))
    left = sparse.csr_matrix((values, indices, row_ends), (len(found), len(columns)))
    left.sort_indices()
    return sparse.hstack([left, np.array(list(map(features.mean_vectors, found)))]).tocsr()


@dataclass(frozen=True)
class Regression:
    """`weights` has a row for each feature, and a column for each class."""

    names: list[str]
    weights: np.ndarray
    biases: np.ndarray

    @classmethod
    def fit(cls, found: Sequence[Candidate], classes: int, cost: float) -> "Regression":
        """A document's weight grows as the root of its number of pairs: a few have hundreds."""
        from sklearn.linear_model import LogisticRegression

        named = list(map(features.named_features, found))
        names = sorted({name for row in named for name in row})
        labels = [candidate.label for candidate in found]
        seen = sorted(set(labels))
        weights = np.zeros((width(names), classes))
        biases = np.full(classes, _UNSEEN_BIAS)
        biases[seen] = 0
        if len(seen) > 1:
            sizes = Counter(candidate.document for candidate in found)
            shares = np.array([sizes[candidate.document] ** -0.5 for candidate in found])
            design = design_matrix(found, named, {name: n for n, name in enumerate(names)})
            fitted = LogisticRegression(C=cost, max_iter=1000)
            fitted.fit(design, labels, sample_weight=shares / shares.mean())
            scored = seen[-len(fitted.coef_) :]  # Of two classes, it scores only the second.
            weights[:, scored] = fitted.coef_.T
            biases[scored] = fitted.intercept_
        return cls(names, weights.astype(np.float32), biases.astype(np.float32))

    @cached_property
    def columns(self) -> dict[str, int]:
        return {name: n for n, name in enumerate(self.names)}

    def probabilities(self, found: Sequence[Candidate]) -> np.ndarray:
        design = design_matrix(found, map(features.named_features, found), self.columns)
        return special.softmax(design @ self.weights + self.biases, axis=1)
