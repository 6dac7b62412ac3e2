"""Paper 1's vectors, through gensim: plain skip-gram, and the domain-oriented kind.

In the domain-oriented kind a token has five views: its word, stem, chunk tag, entity tag and POS.
On each pass every token shows one view, drawn at random, so each view of a token predicts each
view of its neighbours, in a window that still counts tokens. Five passes make an epoch, which
trains a word's vector as often as an epoch of plain skip-gram does.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from preprocessing.document import Sentence, Token, squeeze
from preprocessing.tokens import fold
from preprocessing.vectors.table import Vectors

# Subsampling is off: it would drop most tags, and so widen the window of one kind only.
SETTINGS: dict[str, Any] = {
    "vector_size": 50,
    "window": 5,
    "alpha": 0.025,
    "negative": 5,
    "sample": 0,
    "min_count": 5,
    "epochs": 5,
    "seed": 0,
}
VIEWS = 5
_POS = "POS:"  # Words are in lower case, so none begins like a view of another kind.


def coarse(pos: str) -> str:
    return pos[:2]


def _views(token: Token) -> str:
    word, stem = (squeeze(fold(form)) for form in (token.text, token.stem))
    return f"{word} STEM:{stem} CHUNK:{token.chunk} NE:{token.entity} {_POS}{coarse(token.pos)}"


def write_views(sentences: Iterable[Sentence], path: Path) -> None:
    """Spool analysed text, which training reads many times."""
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(" ".join(map(_views, sentence)) + "\n" for sentence in sentences)


def train(
    spool: Path, domain: bool, track: Callable[[range], Iterable[int]] = iter
) -> tuple[Vectors, Vectors]:
    """Word vectors, and POS vectors, of which plain skip-gram has none."""
    from gensim.models import Word2Vec

    def lines() -> Iterator[list[str]]:
        with spool.open(encoding="utf-8") as stream:
            yield from (line.split() for line in stream)

    counts: Counter[str] = Counter()
    sentences = 0
    for views in lines():
        counts.update(views if domain else views[::VIEWS])
        sentences += 1
    passes = SETTINGS["epochs"] * (VIEWS if domain else 1)
    draw = random.Random(SETTINGS["seed"]).random

    def shown(views: list[str]) -> list[str]:
        if not domain:
            return views[::VIEWS]
        return [views[first + int(draw() * VIEWS)] for first in range(0, len(views), VIEWS)]

    class Corpus:
        steps = iter(track(range(passes)))

        def __iter__(self) -> Iterator[list[str]]:
            next(self.steps)
            return map(shown, lines())

    model = Word2Vec(sg=1, workers=1, **SETTINGS)  # gensim repeats itself only with one worker.
    model.build_vocab_from_freq(counts)
    model.train(Corpus(), total_examples=sentences, epochs=passes)
    list(Corpus.steps)
    words = [key for key in model.wv.index_to_key if key == key.lower()]
    tags = [key for key in model.wv.index_to_key if key.startswith(_POS)]
    table = Vectors(model.wv.index_to_key, model.wv.vectors)
    return (
        Vectors(words, table.rows(words)),
        Vectors([tag.removeprefix(_POS) for tag in tags], table.rows(tags)),
    )
