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
from theano_backend.lanes import Lanes
from theano_backend.parameters import Arrays, averaged


class Epoch(NamedTuple):
    number: int
    model: Model
    loss: float
    dev_f1: float | None = None


def epochs(
    examples: Sequence[Example], settings: Settings, seed: int | Sequence[int]
) -> Iterator[Epoch]:
    """Finish one run before starting another: runs of an architecture share a compiled trainer."""
    rng = np.random.default_rng(seed)
    known = Vocabularies.of(examples, pretrained(settings), settings.bioes)
    encoder, p = Encoder(examples, known, settings), initial_parameters(settings, known, rng)
    trainer, _ = functions(settings)
    trainer.start(p, settings.rate)
    for number in range(1, settings.epochs + 1):
        shuffled = [encoder.sentences[n] for n in rng.permutation(len(examples))]
        batches = (
            encoder.batch(shuffled[first : first + settings.batch])
            for first in range(0, len(shuffled), settings.batch)
        )
        losses = [trainer.step(with_dropout(*batch, p, settings, rng)) for batch in batches]
        p = averaged(p, trainer.parameters(), number, settings.averaging)
        yield Epoch(number, Model(settings, known, p), float(np.mean(losses)))


def with_dropout(
    batch: Arrays, lanes: Lanes, p: Arrays, settings: Settings, rng: np.random.Generator
) -> Arrays:
    if settings.word_dropout:
        kept = lanes.keep(rng, 1, settings.word_dropout)[:, 0] > 0
        batch = batch | {"words": batch["words"] * kept}
    if settings.dropout:
        parts, units, _ = p["output.W"].shape
        sizes = {f"keep_context_{k}": units for k in range(parts)}
        sizes["keep_features"] = len(p["forward.W_i"])
        batch = batch | {name: lanes.keep(rng, n, settings.dropout) for name, n in sizes.items()}
    return batch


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


def completed(
    documents: Sequence[Prepared], first: Epoch, seed: int, watch: Callable[[Epoch], None]
) -> Model:
    """With an ensemble's other members, trained on the same documents for as many epochs."""
    settings, others = replace(first.model.settings, epochs=first.number), []
    for member in range(1, settings.members or 1):
        for epoch in epochs(examples_of(documents), settings, (seed, member)):
            watch(epoch)
        others.append(epoch.model.parameters)
    return replace(first.model, others=tuple(others))


def fit(
    train: Sequence[Prepared],
    dev: Sequence[Prepared],
    settings: Settings,
    seed: int,
    watch: Callable[[Epoch], None],
    joined: Sequence[Prepared] | None = None,
) -> Epoch:
    """The whole protocol. Where `dev` was held out of `joined`, the model learns from all that."""
    chosen = select(train, dev, settings, seed, watch)
    first = refit(joined, chosen, seed, watch) if joined else chosen
    return chosen._replace(model=completed(joined or train, first, seed, watch))
