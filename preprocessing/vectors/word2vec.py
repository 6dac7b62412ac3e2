"""A user's word vectors: word2vec's binary or text format, or GloVe's, which has no header."""

import logging
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from preprocessing import files
from preprocessing.errors import InputError
from preprocessing.ledger import Ledger
from preprocessing.tokens import fold

MAX_WORDS = 1_000_000  # Vector files list the commonest words first; the rest are not read.

Entries = Iterator[tuple[str, np.ndarray]]


def read(path: Path, ledger: Ledger) -> dict[str, np.ndarray]:
    """The vectors by folded word. Of the words that fold alike, the first wins."""
    entries = _binary(path, ledger) if files.suffix(path) == ".bin" else _text(path)
    folded: dict[str, np.ndarray] = {}
    for word, vector in islice(entries, MAX_WORDS):
        if not np.isfinite(vector).all():
            raise InputError(f"{path}: the vector of {word!r} is not finite; train them again")
        if folded.setdefault(fold(word), vector) is not vector:
            ledger.note("Skipped vectors of words that fold to an earlier one", word)
    if next(entries, None):
        ledger.note(f"Files of vectors read only as far as word {MAX_WORDS:,}", path)
    if not folded:
        raise InputError(f"{path}: holds no vectors")
    return folded


def _is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _text(path: Path) -> Entries:
    """The numbers are counted from the end of a line, since a word may hold spaces."""
    size, promised, count = 0, 0, 0
    for number, line in files.read_lines(path):
        fields = [field for field in line.replace("\t", " ").split(" ") if field]
        if not fields:
            continue
        if not size and len(fields) == 2 and all(field.isdecimal() for field in fields):
            promised, size = map(int, fields)
            continue
        size = size or sum(map(_is_number, fields[1:]))
        words = fields[:-size]
        try:
            vector = np.array(fields[-size:], np.float32)
        except ValueError:
            words = []
        surplus = len(words) > 1 and "." in words[-1] and _is_number(words[-1])
        if not words or surplus or not np.isfinite(vector).all():
            raise InputError.at(path, number, f"expected a word and {size or 'some'} numbers")
        count += 1
        yield " ".join(words), vector
    if count < promised:
        raise InputError(f"{path}: cut off after {count} of the {promised} words in its header")


def _binary(path: Path, ledger: Ledger) -> Entries:
    """word2vec's own tool cuts long words, sometimes inside a character, and may repeat one."""
    from gensim.models import KeyedVectors

    logging.getLogger("gensim.models.keyedvectors").setLevel(logging.ERROR)
    try:
        table = KeyedVectors.load_word2vec_format(
            path.absolute(), binary=True, limit=MAX_WORDS + 1, unicode_errors="replace"
        )
    except (ValueError, EOFError, MemoryError) as error:
        raise InputError(f"{path}: not a whole word2vec binary file ({error})") from None
    for word, vector in zip(table.index_to_key, table.vectors, strict=True):
        if word is None:
            ledger.note("Skipped vectors of repeated words")
        else:
            yield word, vector
