"""The `tuned` preset's second opinion: logistic regression on the SVM's features, and more."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np
from scipy import sparse, special

from bgru_attention import svm_features
from bgru_attention.candidates import Candidate, Mention
from preprocessing import trees
from preprocessing.tokens import folded_words
from preprocessing.vectors import table

VECTORS = "glove"
_COST = 3
_RIVALRY = 0.2  # The value of each feature from `_rivalry`. The SVM's have length 1 together.
_MEANING = (0.08, 0.08, 0.08, 0.16)  # Scales for the four vectors of `_meanings`.


def _rivalry(role: str, candidate: Candidate, mention: Mention, other: Mention) -> Iterator[str]:
    """How a mention stands among those of its type that could have its place."""
    heads, sentence = candidate.heads, candidate.sentence
    rivals = [m for m in candidate.others if m.entity.type == mention.entity.type and m != mention]

    def steps(m: Mention) -> int:
        return sum(map(len, trees.path(heads, m.head, other.head)))

    own, gap = steps(mention), abs(mention.head - other.head)
    yield f"{role} nearer in the tree {min(2, sum(steps(m) < own for m in rivals))}"
    yield f"{role} nearer in the text {min(2, sum(abs(m.head - other.head) < gap for m in rivals))}"
    if min(mention.tokens) and sentence[min(mention.tokens) - 1].text == "(":
        yield f"{role} in brackets"
    name = _words(candidate, mention.tokens)
    for m in rivals:
        if _words(candidate, m.tokens) == name and (steps(m), m.head) < (own, mention.head):
            yield f"{role} repeats a nearer one"
        if set(mention.tokens) < set(m.tokens):
            side = np.sign(mention.head - m.head)
            yield f"{role} nested {side} {sentence[mention.head].pos[:2]}"


def features(candidate: Candidate) -> dict[str, float]:
    shared = svm_features.features(candidate)
    extra = [
        *_rivalry("source", candidate, candidate.source, candidate.target),
        *_rivalry("target", candidate, candidate.target, candidate.source),
        *("negation" for t in candidate.sentence if t.text.lower() in ("no", "not", "none")),
    ]
    return dict.fromkeys(shared, 1 / sqrt(len(shared))) | dict.fromkeys(extra, _RIVALRY)


def _words(candidate: Candidate, nodes: Iterable[int]) -> list[str]:
    return [word for node in nodes for word in folded_words(candidate.sentence[node].text)]


def _meanings(candidate: Candidate) -> np.ndarray:
    """Mean vectors of the target's head, of the target, of the path, and of the sentence."""
    up, down = trees.path(candidate.heads, candidate.source.head, candidate.target.head)
    content = (n for n, token in enumerate(candidate.sentence) if token.pos[0] in "NVJ")
    parts = [
        _words(candidate, [candidate.target.head])[-1:],
        *(_words(candidate, n) for n in (candidate.target.tokens, (up + down)[1:-1], content)),
    ]
    vectors = table.standard(VECTORS)
    means = [vectors.rows_or_zeros(words or [""]).mean(axis=0) for words in parts]
    return np.concatenate([scale * mean for scale, mean in zip(_MEANING, means, strict=True)])


def width(names: Sequence[str]) -> int:
    return len(names) + len(_MEANING) * table.load(VECTORS).size


def _design(
    found: Sequence[Candidate], rows: Iterable[dict[str, float]], columns: dict[str, int]
) -> sparse.csr_matrix:
    cells = [
        (value, n, columns[name])
        for n, row in enumerate(rows)
        for name, value in row.items()
        if name in columns
    ]
    values, *places = np.array(cells).reshape(-1, 3).T
    named = sparse.csr_matrix((values, np.array(places, int)), (len(found), len(columns)))
    return sparse.hstack([named, np.array(list(map(_meanings, found)))]).tocsr()


@dataclass(frozen=True)
class Linear:
    """`weights` has a row for each name and each number of the vectors, and a column a class."""

    names: list[str]
    weights: np.ndarray
    biases: np.ndarray

    @classmethod
    def fit(cls, found: Sequence[Candidate], classes: int) -> "Linear":
        """A document's weight grows as the root of its number of pairs: a few have hundreds."""
        from sklearn.linear_model import LogisticRegression

        rows, labels = list(map(features, found)), [candidate.label for candidate in found]
        names = sorted({name for row in rows for name in row})
        weights, biases = np.zeros((width(names), classes)), np.full(classes, -30.0)
        seen = sorted(set(labels))
        biases[seen] = 0
        if len(seen) > 1:
            sizes = Counter(candidate.document for candidate in found)
            shares = np.array([sizes[candidate.document] ** -0.5 for candidate in found])
            design = _design(found, rows, {name: n for n, name in enumerate(names)})
            fitted = LogisticRegression(C=_COST, max_iter=1000)
            fitted.fit(design, labels, shares / shares.mean())
            scored = seen[-len(fitted.coef_) :]  # Of two classes, it scores only the second.
            weights[:, scored], biases[scored] = fitted.coef_.T, fitted.intercept_
        return cls(names, weights.astype(np.float32), biases.astype(np.float32))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: n for n, name in enumerate(self.names)}

    def chances(self, found: Sequence[Candidate]) -> np.ndarray:
        design = _design(found, map(features, found), self._columns)
        return special.softmax(design @ self.weights + self.biases, axis=1)
