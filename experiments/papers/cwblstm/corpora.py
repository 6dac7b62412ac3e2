"""A corpus as paper 2's experiments read it: prepared once, hashed, and checked."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from cwblstm import features
from cwblstm.features import Prepared, examples_of, prepare
from experiments.corpora import own, registry
from experiments.corpora.own import OwnFiles
from experiments.corpora.registry import Given
from experiments.runs.experiment import digest, vectors_digest
from preprocessing.document import Document, Entity, Span
from preprocessing.errors import InputError
from preprocessing.splits import hold_out
from preprocessing.tokens import fine_tokens, fold


class PreparedSplits(NamedTuple):
    train: list[Prepared]
    dev: list[Prepared]
    test: list[Prepared]


@cache
def prepared_splits(
    corpus: str, given: Given, prepare: Callable[[Document], Prepared]
) -> PreparedSplits:
    return PreparedSplits(*(list(map(prepare, split)) for split in registry.load(corpus, given)))


@cache
def inputs(corpus: str, given: Given, vectors: str | None) -> str:
    def seen(prepared: Prepared) -> Any:
        gold = [(entity.id, entity.type, entity.spans) for entity in prepared.document.entities]
        return (
            prepared.document.id,
            gold,
            [(e.spans, e.words, e.pos, e.tags) for e in prepared.examples],
        )

    splits = prepared_splits(corpus, given, prepare)
    words = {word for split in splits for example in examples_of(split) for word in example.words}
    documents = [list(map(seen, split)) for split in splits]
    return digest(documents, vectors_digest(vectors, map(fold, words)))


@cache
def check(given: OwnFiles) -> None:
    own.check(given, "entities", "paper 2's tables find entities")
    train, dev, _ = prepared_splits("own", given, prepare)
    features.count_losses(train, str(given.train), "keep only types that do not nest")
    parts = () if dev else hold_out([prepared.document for prepared in train])
    if not all(any(document.entities for document in part) for part in parts):
        raise InputError(f"{given.train} is too small to split, so give --dev")


def length(document: Document, entity: Entity) -> int:
    """An entity's, in tokens."""
    return sum(_tokens_in(document.text, span) for span in entity.spans)


@cache
def _tokens_in(text: str, span: Span) -> int:
    """Cached, since every run on a corpus finds much the same entities."""
    return len(fine_tokens(text, span))
