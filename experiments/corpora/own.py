"""A user's corpus, in the place of a paper's."""

from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from experiments.corpora import Splits
from preprocessing.document import Document
from preprocessing.errors import InputError
from preprocessing.formats import reading
from preprocessing.ledger import Ledger
from preprocessing.splits import Documents, at_least_five, check_apart


class OwnFiles(NamedTuple):
    """Where its splits lie. `form` overrides the files' endings."""

    train: Path
    dev: Path | None
    test: Path
    form: str | None = None
    skip_mismatches: bool = False


@cache
def load(given: OwnFiles) -> Splits:
    return Splits(*map(at_least_five, _read(given)))


@cache
def _read(given: OwnFiles) -> Splits:
    """A run's record is keyed by document, so one whose id is taken gets a number after it."""
    seen: Counter[str] = Counter()

    def distinct(document: Document) -> Document:
        seen[document.id] += 1
        times = seen[document.id]
        return document if times == 1 else replace(document, id=f"{document.id}#{times}")

    def read(path: Path | None) -> Documents:
        if path is None:
            return ()
        with Ledger("skip" if given.skip_mismatches else "refuse") as ledger:
            return tuple(map(distinct, reading.read(path, ledger, given.form)))

    return Splits(read(given.train), read(given.dev), read(given.test))


@cache
def check(given: OwnFiles, what: str, why: str) -> None:
    """Refuse splits that lack `what`, entities or relations, or share no type, or share text."""
    splits = _read(given)
    learned = {item.type for document in splits.train for item in getattr(document, what)}
    for path, documents in zip((given.train, given.dev, given.test), splits, strict=True):
        types = {item.type for document in documents for item in getattr(document, what)}
        if path and not types:
            raise InputError(f"{path}: holds no {what}, and {why}")
        if path and types.isdisjoint(learned):
            raise InputError(
                f"{path}: its types, {', '.join(sorted(types))}, are none of those to train on: "
                f"{', '.join(sorted(learned))}"
            )
    check_apart(splits.train + splits.dev, splits.test, str(given.test))
