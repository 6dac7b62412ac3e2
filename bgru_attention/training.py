"""Training a linker on any corpus, and picking its epoch on held-out documents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bgru_attention import model, scorer
from bgru_attention.candidates import Candidate, candidates
from bgru_attention.instances import instance
from bgru_attention.linear import Linear
from bgru_attention.linker import Linker, parsed
from bgru_attention.schema import Schema, pairs
from bgru_attention.settings import Settings
from preprocessing.document import Document, Relation


class Epoch(NamedTuple):
    number: int
    linker: Linker
    loss: float
    dev_f1: float | None = None


def _spelled_out(document: Document, schema: Schema) -> Document:
    """With each relation repeated for the entities that are equivalent to its own."""
    same = scorer.classes_of(document)
    relations = (
        Relation(kind.type, a, b, kind.roles)
        for kind in schema
        for source, target in pairs(document, kind)
        for a in sorted(same[source])
        for b in sorted(same[target])
    )
    return replace(document, relations=tuple(relations))


def examples(documents: Sequence[Document], schema: Schema, settings: Settings) -> list[Candidate]:
    if settings.equivalents:
        documents = [_spelled_out(document, schema) for document in documents]
    return candidates(map(parsed, documents), schema)


def epochs(
    found: Sequence[Candidate], schema: Schema, settings: Settings, seed: int
) -> Iterator[Epoch]:
    """With only the first network of an ensemble."""
    items, classes = [instance(candidate, settings) for candidate in found], len(schema) + 1
    linear = Linear.fit(found, classes) if settings.linear else None
    for number, (trained, loss) in enumerate(model.train(items, settings, seed, classes), 1):
        yield Epoch(number, Linker((trained,), schema, linear), loss)


def select(
    found: Sequence[Candidate],
    dev: Sequence[Document],
    schema: Schema,
    settings: Settings,
    seed: int,
    watch: Callable[[Epoch], None],
) -> Epoch:
    """The last epoch with the best F on `dev`."""
    best, best_f1 = None, -1.0
    for epoch in epochs(found, schema, settings, seed):
        f1 = epoch.linker.evaluate(dev).f1
        watch(epoch._replace(dev_f1=f1))
        if f1 >= best_f1:
            best, best_f1 = epoch._replace(dev_f1=f1), f1
    assert best is not None
    return best


def completed(found: Sequence[Candidate], first: Epoch, seed: int) -> Linker:
    """With the ensemble's other networks, trained for as many epochs as the first."""
    linker, settings = first.linker, replace(first.linker.settings, epochs=first.number)
    items, classes = [instance(c, settings) for c in found], len(linker.schema) + 1
    for member in range(1, settings.members or 1):
        *_, (trained, _) = model.train(items, settings, (seed, member), classes)
        linker = replace(linker, members=(*linker.members, trained))
    return linker


def fit(
    documents: Sequence[Document],
    schema: Schema,
    settings: Settings,
    seed: int,
    watch: Callable[[Epoch], None] = lambda _: None,
) -> Linker:
    """For all of the settings' epochs."""
    found = examples(documents, schema, settings)
    for epoch in epochs(found, schema, settings, seed):
        watch(epoch)
    return completed(found, epoch, seed)
