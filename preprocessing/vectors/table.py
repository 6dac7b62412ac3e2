"""A table of word vectors, keyed by folded word, from our files or a user's."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

from preprocessing import archives, assets, files
from preprocessing.errors import InputError
from preprocessing.tokens import fold

FORMAT = 1
BUNDLED = ("domain", "skipgram", "pos_tags", "glove", "subwords")
MAX_WORDS = 1_000_000  # Vector files list the commonest words first; the rest are not read.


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
        scales = np.maximum(np.abs(self.matrix).max(axis=1, keepdims=True) / 127, 1e-4)
        scales = scales.astype(np.float16)
        steps = np.rint(self.matrix / scales).astype(np.int8)
        header = {"words": self.words}
        archives.save(path, "vectors", FORMAT, header, {"steps": steps, "scales": scales})


def fingerprint(names: Iterable[str]) -> dict[str, str]:
    """A model file names the bundled tables that it reads by their hashes."""
    return {name: files.sha256(assets.FOLDER / f"{name}.npz") for name in names}


@cache
def load(name: str) -> Vectors:
    """A bundled table by its name, or a file: ours (.npz), word2vec's (.bin or text) or GloVe's."""
    path = assets.FOLDER / f"{name}.npz" if name in BUNDLED else Path(name)
    if files.suffix(path) == ".npz":
        header, arrays = archives.load(path, "vectors", FORMAT)
        return Vectors(header["words"], arrays["steps"] * arrays["scales"].astype(np.float32))
    entries = _read_binary(path) if files.suffix(path) == ".bin" else _read_text(path)
    folded: dict[str, np.ndarray] = {}
    for word, vector in islice(entries, MAX_WORDS):
        folded.setdefault(fold(word), vector)
    if not folded:
        raise InputError(f"{path}: holds no vectors")
    return Vectors(list(folded), np.stack(list(folded.values())))


@cache
def standard(name: str) -> Vectors:
    """A table centred, with vectors of one length, so that no table outweighs another."""
    vectors = copy(load(name))
    vectors.matrix = vectors.matrix - vectors.matrix.mean(axis=0)
    lengths = np.linalg.norm(vectors.matrix, axis=1, keepdims=True) + 1e-6
    vectors.matrix *= vectors.size**0.5 / 2 / lengths
    return vectors


def _read_text(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    size, promised, count = 0, 0, 0
    for number, line in files.read_lines(path):
        fields = [field for field in line.replace("\t", " ").split(" ") if field]
        if not fields:
            continue
        if not size and len(fields) == 2 and all(field.isdecimal() for field in fields):
            promised, size = map(int, fields)
            continue
        size = size or len(fields) - 1
        try:
            vector = np.array(fields[1:], np.float32)
        except ValueError:
            vector = np.array([], np.float32)
        if not size or len(vector) != size or not np.isfinite(vector).all():
            raise InputError.at(path, number, f"expected a word and {size or 'some'} numbers")
        count += 1
        yield fields[0], vector
    if count < promised:
        raise InputError(f"{path}: cut off after {count} of the {promised} words in its header")


def _read_binary(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    from gensim.models import KeyedVectors

    try:
        read = KeyedVectors.load_word2vec_format(path.absolute(), binary=True, limit=MAX_WORDS)
    except (ValueError, EOFError) as error:
        raise InputError(f"{path}: not a whole word2vec binary file ({error})") from None
    return zip(read.index_to_key, read.vectors, strict=True)
