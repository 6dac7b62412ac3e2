"""Training the tagger, and picking its epoch on held-out documents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cwblstm import scorer
from cwblstm.batches import Encoder, Vocabularies
from cwblstm.features import Example, Prepared, examples_of
from cwblstm.model import Model, functions, initial_parameters, pretrained
from cwblstm.settings import Settings
from preprocessing import bio
from preprocessing.counts import Counts
from preprocessing.document import Entity


class Epoch(NamedTuple):
    number: int
    model: Model
    loss: float
    dev_f1: float | None = None


def epochs(examples: Sequence[Example], settings: Settings, seed: int) -> Iterator[Epoch]:
    """Finish one run before starting another: runs of an architecture share a compiled trainer."""
    rng = np.random.default_rng(seed)
    known = Vocabularies.of(examples, pretrained(settings))
    encoder = Encoder(examples, known, settings.architecture)
    trainer, _ = functions(settings.architecture)
    trainer.start(initial_parameters(settings, known, rng), settings.rate)
    for number in range(1, settings.epochs + 1):
        shuffled = [encoder.sentences[n] for n in rng.permutation(len(examples))]
        losses = [
            trainer.step(encoder.batch(shuffled[first : first + settings.batch])[0])
            for first in range(0, len(shuffled), settings.batch)
        ]
        yield Epoch(number, Model(settings, known, trainer.parameters()), float(np.mean(losses)))


def tag(model: Model, documents: Sequence[Prepared]) -> list[list[list[str]]]:
    """For each document, each sentence's tags."""
    tags = iter(model.predict(examples_of(documents)))
    return [[next(tags) for _ in document.examples] for document in documents]


def entities(document: Prepared, tags: Sequence[Sequence[str]]) -> tuple[Entity, ...]:
    return bio.to_entities([example.spans for example in document.examples], tags)


def evaluate(model: Model, documents: Sequence[Prepared]) -> Counts:
    return Counts.total(
        scorer.count(prepared.document.entities, entities(prepared, tags))
        for prepared, tags in zip(documents, tag(model, documents), strict=True)
    )


def select(
    train: Sequence[Prepared],
    dev: Sequence[Prepared],
    settings: Settings,
    seed: int,
    watch: Callable[[Epoch], None],
) -> Epoch:
    """The first epoch with the best F on `dev`. It stops after `patience` epochs without gain."""
    best, best_f1 = None, -1.0
    for trained in epochs(examples_of(train), settings, seed):
        f1 = evaluate(trained.model, dev).f1
        epoch = trained._replace(dev_f1=f1)
        watch(epoch)
        if best is None or f1 > best_f1 or not best_f1:  # At F = 0, learning has not yet begun.
            best, best_f1 = epoch, f1
        elif epoch.number - best.number >= settings.patience:
            break
    assert best is not None
    return best


def refit(
    documents: Sequence[Prepared], chosen: Epoch, seed: int, watch: Callable[[Epoch], None]
) -> Epoch:
    """Train afresh on all the documents, for as many epochs as `select` chose."""
    settings = replace(chosen.model.settings, epochs=chosen.number)
    for epoch in epochs(examples_of(documents), settings, seed):
        watch(epoch)
    return epoch
