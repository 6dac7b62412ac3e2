"""Choosing the unlabelled text that is most like a corpus, after Moore and Lewis (2010)."""

from collections.abc import Iterable, Sequence

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer

from preprocessing.document import Document
from preprocessing.messages import say

MOST_CHARACTERS = 500_000_000
_OPENING = 1500  # Characters. A document is judged, and used, up to the last sentence in these.
_SPREAD = 3  # One in so many of the closest documents is taken, which keeps some variety.
_VECTORISER = HashingVectorizer(n_features=2**18, alternate_sign=False, norm=None)


def _opening(text: str) -> str:
    if len(text) <= _OPENING:
        return text
    return text[: text.rfind(". ", 0, _OPENING) + 1]


class Pool:
    """The openings of unlabelled documents, with their counts of words."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._texts, size = [], 0
        for document in documents:
            self._texts.append(_opening(document.text))
            size += len(self._texts[-1])
            if size > MOST_CHARACTERS:
                say(f"Only the first {len(self._texts):,} unlabelled documents are read.")
                break
        self._counts = _VECTORISER.transform(self._texts or [""])[: len(self._texts)]

    def like(self, corpus: Sequence[Document], words: int) -> list[Document]:
        """About so many words, from documents whose words are commoner in `corpus` than here."""
        if not self._texts:
            return []
        here = _shares(self._counts)
        there = _shares(_VECTORISER.transform(document.text for document in corpus))
        lengths = np.asarray(self._counts.sum(axis=1)).ravel()
        closeness = self._counts @ np.log((there + here) / (2 * here)) / np.maximum(lengths, 1)
        ranked = np.array([n for n in np.argsort(-closeness, kind="stable") if lengths[n]], int)
        spaced = ranked[:: int(np.clip(lengths.sum() // words, 1, _SPREAD))]
        chosen = spaced[: np.searchsorted(lengths[spaced].cumsum(), words) + 1]
        return [Document(str(n), self._texts[n]) for n in chosen]


def _shares(counts: np.ndarray) -> np.ndarray:
    """Each word's share of all the words. None is quite 0."""
    totals = np.asarray(counts.sum(axis=0)).ravel() + 1e-3
    return totals / totals.sum()
