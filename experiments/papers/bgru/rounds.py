"""Which documents each model of a run learns from, tunes on, and is scored on."""

from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple

from bgru_attention.candidates import candidates, count_losses, parsed
from bgru_attention.schema import Schema
from experiments.corpora import Splits, own, registry
from experiments.corpora.own import OwnFiles
from experiments.corpora.registry import Given
from preprocessing import splits
from preprocessing.errors import InputError
from preprocessing.messages import say
from preprocessing.splits import Documents, Fold

FOLDS = 5
Split = Literal["dev", "test", "cv"]


class Round(NamedTuple):
    """One model's documents. Whatever it tunes, it tunes on `folds`, which divide `train`."""

    train: Documents
    scored: Documents
    folds: tuple[Fold, ...]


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
    return sum(documents, ()) if split == "cv" else getattr(documents, split)


def rounds(
    documents: Splits, split: Split, seed: int, article_of: Callable[[str], str]
) -> list[Round]:
    """One round, or five that score every document, in folds that change with the seed."""
    if split != "cv":
        folds = splits.folds(documents.train, FOLDS, article_of=article_of)
        return [Round(documents.train, scored(documents, split), tuple(folds))]
    outer = splits.folds(scored(documents, split), FOLDS, f"folds {seed}", article_of)
    # A round tunes on the other rounds' folds. Two rounds then share the model that lacks both.
    return [
        Round(*fold, tuple(Fold.of(fold.train, o.held_out) for o in outer if o is not fold))
        for fold in outer
    ]


@cache
def check(given: OwnFiles, split: Split) -> None:
    """Refuse a user's corpus on which some model could not be trained, tuned or scored."""
    own.check(given, "relations", "paper 1's tables link entities")
    documents, kinds = parsed_splits("own", given, "gdep"), schema("own", given)
    if documents.dev and split != "cv":
        say(f"Paper 1 picks no epoch, so only cross-validation reads {given.dev}.")
    labels = {d.id: [c.label for c in candidates([d], kinds)] for d in sum(documents, ())}
    count_losses(documents.train, kinds, str(given.train), "it links only within a sentence")
    for each in rounds(documents, split, 0, str):
        for train in (each.train, *(fold.train for fold in each.folds)):
            if len({label > 0 for document in train for label in labels[document.id]}) < 2:
                raise InputError(
                    f"{given.train}: too small for these tables; any four fifths of it must have "
                    "both related and unrelated pairs of entities within sentences"
                )
