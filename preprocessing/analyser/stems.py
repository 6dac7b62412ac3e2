"""GDep's "stems", which are lemmas with the case kept, learned as edits of a word's ending."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from os.path import commonprefix
from pathlib import Path

from preprocessing import files
from preprocessing.document import Token

Edit = tuple[int, str]  # Drop this many characters from the end, then add these.
_LONGEST_ENDING = 12


def _keys(word: str, pos: str) -> list[str]:
    """The word's endings under its tag, longest first. `^` marks the whole word."""
    marked = f"^{word.lower()}"[-_LONGEST_ENDING:]
    return [f"{pos} {marked[cut:]}" for cut in range(len(marked) + 1)]


def _edit(edits: dict[str, Edit], keys: Iterable[str]) -> Edit:
    return next((edits[key] for key in keys if key in edits), (0, ""))


class Stemmer:
    def __init__(self, path: Path) -> None:
        self._edits: dict[str, Edit] = json.loads(files.read_text(path))
        self.stem = lru_cache(maxsize=2**16)(self._stem)

    def _stem(self, word: str, pos: str) -> str:
        drop, add = _edit(self._edits, _keys(word, pos))
        return word[: max(len(word) - drop, 0)] + add or word


def train(tokens: Iterable[Token], path: Path) -> None:
    """Keep an ending's most common edit wherever it differs from that of the shorter ending."""
    votes: dict[str, Counter[Edit]] = defaultdict(Counter)
    for word, stem, pos in sorted({(t.text.lower(), t.stem.lower(), t.pos) for t in tokens}):
        shared = len(commonprefix([word, stem]))  # noqa: RUF071
        for key in _keys(word, pos):
            votes[key][len(word) - shared, stem[shared:]] += 1
    edits: dict[str, Edit] = {}
    for key in sorted(votes, key=len):
        pos, _, ending = key.partition(" ")
        shorter = (f"{pos} {ending[cut:]}" for cut in range(1, len(ending) + 1))
        [(best, _)] = votes[key].most_common(1)
        if best != _edit(edits, shorter):
            edits[key] = best
    files.write(path, json.dumps(edits))
