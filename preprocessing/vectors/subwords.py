"""The `tuned` preset's vectors: skip-gram with character n-grams (Bojanowski et al. 2017).

A narrow window groups words by their kind rather than their topic, and n-grams place a rare drug
beside those that share its ending. GloVe, with its wide window, gives neither.
"""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from preprocessing.vectors.table import Vectors

SETTINGS: dict[str, Any] = {
    "vector_size": 100,
    "window": 2,
    "alpha": 0.05,
    "negative": 5,
    "sample": 1e-4,
    "min_count": 3,
    "min_n": 4,
    "max_n": 5,
    "bucket": 500_000,
    "epochs": 4,
    "seed": 0,
}
MAX_WORDS = 110_000


def train(documents: Iterable[Sequence[str]]) -> Vectors:
    """`documents` gives each document's folded tokens."""
    from gensim.models import FastText

    model = FastText(sg=1, workers=1, **SETTINGS)  # gensim repeats itself only with one worker.
    with tempfile.TemporaryDirectory() as folder:
        spool = Path(folder, "tokens")
        with spool.open("w", encoding="utf-8") as stream:
            stream.writelines(" ".join(tokens) + "\n" for tokens in documents)
        model.build_vocab(corpus_file=str(spool))
        if not len(model.wv):
            return Vectors([], np.zeros((0, model.vector_size)))
        model.train(
            corpus_file=str(spool), total_words=model.corpus_total_words, epochs=model.epochs
        )
    return Vectors(model.wv.index_to_key[:MAX_WORDS], model.wv.vectors[:MAX_WORDS])
