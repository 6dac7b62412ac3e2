"""Which documents each model of a run learns from, tunes on, and is scored on."""

from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple

from bgru_attention.candidates import parsed
from bgru_attention.schema import Schema
from experiments.corpora import Splits, registry
from experiments.corpora.registry import Given
from preprocessing import splits
from preprocessing.splits import Documents, Fold

FOLDS = 5
Split = Literal["dev", "test", "cv"]


class Round(NamedTuple):
    """One model's documents. Whatever it tunes, it tunes on `folds`, which divide `train`."""

    train: Documents
    scored: Documents
    folds: list[Fold]


@cache
def schema(corpus: str, given: Given) -> Schema:
    return registry.CORPORA[corpus].schema(registry.load(corpus, given))


@cache
def parsed_splits(corpus: str, given: Given, parses: str) -> Splits:
    """With GDep's parses if they are wanted and the corpus has them; otherwise the analyser's."""
    with_gdep = registry.CORPORA[corpus].gdep
    if with_gdep and parses == "gdep":
        return with_gdep()
    return Splits(*(tuple(map(parsed, split)) for split in registry.load(corpus, given)))


def scored(documents: Splits, split: Split) -> Documents:
    return documents.train + documents.dev if split == "cv" else getattr(documents, split)


def rounds(
    documents: Splits, split: Split, seed: int, article_of: Callable[[str], str]
) -> list[Round]:
    """One round, or five that score all of train and dev, in folds that change with the seed."""
    if split != "cv":
        folds = splits.folds(documents.train, FOLDS, article_of=article_of)
        return [Round(documents.train, scored(documents, split), folds)]
    outer = splits.folds(scored(documents, split), FOLDS, f"folds {seed}", article_of)
    # A round tunes on the other rounds' folds. Two rounds then share the model that lacks both.
    return [
        Round(*fold, [Fold.of(fold.train, other.held_out) for other in outer if other is not fold])
        for fold in outer
    ]
