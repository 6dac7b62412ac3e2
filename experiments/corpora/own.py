"""A user's corpus, in the place of a paper's."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from experiments.corpora import Splits
from preprocessing.formats import reading
from preprocessing.ledger import Ledger
from preprocessing.splits import Documents, at_least_five


class OwnFiles(NamedTuple):
    """Where its splits lie. `form` overrides the files' endings."""

    train: Path
    dev: Path | None
    test: Path
    form: str | None = None
    skip_mismatches: bool = False


@cache
def load(given: OwnFiles) -> Splits:
    def read(path: Path | None) -> Documents:
        if path is None:
            return ()
        with Ledger("skip" if given.skip_mismatches else "refuse") as ledger:
            return at_least_five(tuple(reading.read(path, ledger, given.form)))

    return Splits(read(given.train), read(given.dev), read(given.test))
