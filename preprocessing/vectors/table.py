"""A table of word vectors, keyed by folded word, from our files or a user's."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from preprocessing import archives, assets, files
from preprocessing.errors import InputError
from preprocessing.ledger import Ledger
from preprocessing.messages import say
from preprocessing.tokens import fold
from preprocessing.vectors import word2vec

FORMAT = 1
BUNDLED = ("domain", "skipgram", "pos_tags", "glove", "subwords")


class Vectors:
    def __init__(self, words: Sequence[str], matrix: np.ndarray) -> None:
        self.words = list(words)
        self.matrix = np.asarray(matrix, np.float32)
        self.index = {word: row for row, word in enumerate(words)}

    @property
    def size(self) -> int:
        return self.matrix.shape[1]

    def __contains__(self, word: str) -> bool:
        return word in self.index

    def rows(self, words: Iterable[str]) -> np.ndarray:
        return self.matrix[[self.index[word] for word in words]]

    def rows_or_zeros(self, words: Iterable[str]) -> np.ndarray:
        rows = np.array([self.index.get(word, -1) for word in words], int)
        return self.matrix[rows] * (rows >= 0)[:, None]

    def nearest(self, vector: np.ndarray, count: int, but: str = "") -> list[str]:
        """The words closest to `vector` by cosine."""
        closeness = self.matrix @ vector / (np.linalg.norm(self.matrix, axis=1) + 1e-12)
        ranked = (self.words[row] for row in np.argsort(-closeness, kind="stable"))
        return list(islice((word for word in ranked if word != but), count))

    def save(self, path: Path) -> None:
        """A byte a number and a float16 scale a word: twice the words of plain float16."""
        steps, scales = archives.quantised(self.matrix, 1e-4, np.float16)
        header = {"words": self.words}
        archives.save(path, "vectors", FORMAT, header, {"steps": steps, "scales": scales})


def fingerprint(names: Iterable[str]) -> dict[str, str]:
    """A model file names the bundled tables that it reads by their hashes."""
    hashes = {}
    for name in names:
        if name not in BUNDLED:
            raise ValueError("it names vectors that are not bundled")
        hashes[name] = files.sha256(assets.FOLDER / f"{name}.npz")
    return hashes


@cache
def load(name: str) -> Vectors:
    """A bundled table by its name, or a file: ours (.npz), word2vec's (.bin or text) or GloVe's."""
    path = assets.FOLDER / f"{name}.npz" if name in BUNDLED else Path(name)
    if files.suffix(path) == ".npz":
        header, arrays = archives.load(path, "vectors", [FORMAT])
        return Vectors(header["words"], arrays["steps"] * arrays["scales"].astype(np.float32))
    with Ledger() as ledger:
        folded = word2vec.read(path, ledger)
    return Vectors(list(folded), np.stack(list(folded.values())))


def check_coverage(name: str, words: Iterable[str]) -> None:
    """Say how many of a corpus's words have a vector in a user's table. Refuse it if none has."""
    vectors, distinct = load(name), {fold(word) for word in words if any(map(str.isalpha, word))}
    covered = sum(word in vectors for word in distinct)
    if not covered:
        raise InputError(f"{name}: has a vector for none of the corpus's words; give other vectors")
    share = covered / len(distinct)
    say(f"{name} covers {covered:,} of the corpus's {len(distinct):,} words ({share:.0%}).")


@cache
def standard(name: str) -> Vectors:
    """A table centred, with vectors of one length, so that no table outweighs another."""
    vectors = copy(load(name))
    vectors.matrix = vectors.matrix - vectors.matrix.mean(axis=0)
    lengths = np.linalg.norm(vectors.matrix, axis=1, keepdims=True) + 1e-6
    vectors.matrix *= vectors.size**0.5 / 2 / lengths
    return vectors
