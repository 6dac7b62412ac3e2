"""GloVe (Pennington, Socher and Manning 2014), in memory that the vocabulary bounds.

It minimises, over the pairs of words that occur together,

    sum f(X_ij) (w_i . c_j + b_i + d_j - log X_ij)^2,    f(x) = min(1, x / x_max)^0.75.

With the contexts fixed, each word is a small weighted least-squares problem that has an exact
solution. So the two sides are solved in turn, which needs no learning rate and repeats exactly.
A ridge on the vectors keeps the problem of a rare word well posed. Tokens and counts stay on disk.
"""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.linalg import blas, lapack

from preprocessing.vectors.table import Vectors

_TOKENS_AT_ONCE = 2**20
_ROWS_AT_ONCE = 2**9
_MOST_TYPES = 2**22


@dataclass(frozen=True)
class Settings:
    size: int = 100
    window: int = 10
    min_count: int = 5
    max_words: int = 100_000
    x_max: float = 100.0
    ridge: float = 0.5
    sweeps: int = 6
    seed: int = 0


def train(
    documents: Callable[[], Iterable[Sequence[str]]],
    settings: Settings,
    track: Callable[[range], Iterable[int]] = iter,
) -> Vectors:
    """`documents` is called twice, and gives each document's folded tokens."""
    words = _vocabulary(documents(), settings)
    if not words:
        return Vectors([], np.zeros((0, settings.size)))
    with tempfile.TemporaryDirectory() as folder:
        spool = Path(folder, "tokens")
        _spool(documents(), words, settings.window, spool)
        blocks = []
        for number, block in enumerate(cooccurrences(spool, len(words), settings.window)):
            blocks.append(Path(folder, f"{number}.npz"))
            sparse.save_npz(blocks[-1], block, compressed=False)
        rng = np.random.default_rng(settings.seed)
        word = context = rng.normal(0, 0.1, (len(words), settings.size + 1)).astype(np.float32)
        for _ in track(range(2 * settings.sweeps)):  # X is symmetric, so the sides just swap.
            solved = [solve(sparse.load_npz(block), word, settings) for block in blocks]
            word, context = np.concatenate(solved), word
    return Vectors(words, (word + context)[:, :-1])


def _vocabulary(documents: Iterable[Sequence[str]], settings: Settings) -> list[str]:
    counts: Counter[str] = Counter()
    for tokens in documents:
        counts.update(tokens)
        if len(counts) > _MOST_TYPES:
            counts = Counter(dict(counts.most_common(_MOST_TYPES // 2)))
    return [w for w, count in counts.most_common(settings.max_words) if count >= settings.min_count]


def _spool(documents: Iterable[Sequence[str]], words: list[str], window: int, path: Path) -> None:
    """Token ids, with -1 for a rare word, and a window of -1 round each document."""
    index = {word: number for number, word in enumerate(words)}
    gap = [-1] * window
    with path.open("wb") as stream:
        stream.write(np.array(gap, np.int32).tobytes())
        for tokens in documents:
            stream.write(np.array([index.get(t, -1) for t in tokens] + gap, np.int32).tobytes())


def cooccurrences(spool: Path, words: int, window: int) -> Iterator[sparse.csr_matrix]:
    """X, some rows at a time. Two words at distance d add 1/d."""
    offsets = np.array([d for d in range(-window, window + 1) if d])
    closeness = 1 / np.abs(offsets)
    total = spool.stat().st_size // 4
    for first in range(0, words, _ROWS_AT_ONCE):
        shape = (min(_ROWS_AT_ONCE, words - first), words)
        block = sparse.csr_matrix(shape)
        for start in range(0, total - 2 * window, _TOKENS_AT_ONCE):
            ids = np.fromfile(spool, np.int32, _TOKENS_AT_ONCE + 2 * window, offset=4 * start)
            centres = ids[window:-window]
            places = np.flatnonzero((centres >= first) & (centres < first + shape[0])) + window
            around = ids[places[:, None] + offsets]
            place, offset = np.nonzero(around >= 0)
            cells = (ids[places][place] - first, around[place, offset])
            # Built by column and then turned, the rows come out sorted without a sort.
            found = sparse.coo_matrix((closeness[offset], cells), shape)
            block += found.tocsc().tocsr()
        yield block.astype(np.float32)


def solve(counts: sparse.csr_matrix, contexts: np.ndarray, settings: Settings) -> np.ndarray:
    """The best vector and bias for each row of `counts`. Biases are the last column."""
    roots = np.minimum(1, counts.data / settings.x_max) ** 0.375  # The square root of f.
    targets = np.log(counts.data) - contexts[counts.indices, -1]
    penalty = np.diag([settings.ridge] * settings.size + [1e-6, 0]).astype(np.float32, order="F")
    solved = np.zeros((counts.shape[0], settings.size + 1), np.float32)
    for row, (start, end) in enumerate(zip(counts.indptr, counts.indptr[1:], strict=False)):
        if start == end:
            continue
        # One product of [c_j, 1, target] with itself gives both sides of the normal equations.
        design = np.empty((end - start, settings.size + 2), np.float32)
        design[:, :-1] = contexts[counts.indices[start:end]]
        design[:, -2], design[:, -1] = 1, targets[start:end]
        design *= roots[start:end, None]
        moments = blas.ssyrk(1.0, design.T, beta=1.0, c=penalty)
        _, solved[row], failed = lapack.dposv(moments[:-1, :-1], moments[:-1, -1])
        if failed:
            raise ArithmeticError("GloVe's normal equations are singular; raise the ridge")
    return solved
