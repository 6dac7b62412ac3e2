"""One network: its parameters, its training, and its probabilities."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

from bgru_attention.batches import WIDE, Encoded, make_batch
from bgru_attention.candidates import Candidate
from bgru_attention.instances import Instance, instance
from bgru_attention.settings import GRU_GATES, Settings
from preprocessing import distances
from preprocessing.vectors import table
from preprocessing.vocabulary import Vocabulary
from theano_backend import parameters
from theano_backend.epochs import Epoch, Seed, shuffled_batches
from theano_backend.lanes import BLAS_BLOCK
from theano_backend.parameters import Arrays

if TYPE_CHECKING:
    from theano_backend.functions import Function, Trainer

PREDICTION_BATCH = 64
Self = TypeVar("Self", bound="Network")


class Prediction(NamedTuple):
    """Each class's probability, and each word's attention weight if the network has attention."""

    probabilities: list[float]
    attention: np.ndarray | None


class Inputs(NamedTuple):
    """What a network can read: its words, its tags, and distances up to s of equation (1)."""

    words: Vocabulary
    tags: Vocabulary
    longest: int

    @classmethod
    def of(cls, instances: Sequence[Instance], settings: Settings) -> "Inputs":
        words = (word for item in instances for word in item.words)
        tags = (tag for item in instances for tag in item.tags)
        longest = max(
            max(entity, len(item.words) - 1 - entity)
            for item in instances
            for entity in (item.source, item.target)
        )
        return cls(
            Vocabulary.of(words, table.load(settings.vectors)),
            Vocabulary.of(tags, table.load("pos_tags")),
            longest,
        )

    def encode(self, item: Instance) -> Encoded:
        away = [
            distances.rows(distances.relative(len(item.words), entity), self.longest)
            for entity in (item.source, item.target)
        ]
        columns = [self.words.ids(item.words), self.tags.ids(item.tags), *away]
        return Encoded(np.array(columns).T, item.label)


@cache
def _compiled(cell: str, attention: bool, _lstm_biases: bool) -> tuple["Trainer", "Function"]:
    """Theano starts here. No other setting changes the graph."""
    from bgru_attention import graph
    from theano_backend.functions import Function, Trainer

    trainer = Trainer(partial(graph.loss, cell=cell, attention=attention), WIDE)
    return trainer, Function(partial(graph.network, cell=cell, attention=attention), WIDE)


@dataclass(frozen=True)
class Network:
    settings: Settings
    inputs: Inputs
    parameters: Arrays

    @staticmethod
    def instance(candidate: Candidate, settings: Settings) -> Instance:
        return instance(candidate, settings)

    @classmethod
    def untrained(
        cls: type[Self], settings: Settings, inputs: Inputs, classes: int, rng: np.random.Generator
    ) -> Self:
        word_vectors, tag_vectors = table.load(settings.vectors), table.load("pos_tags")
        p = {
            "words": inputs.words.table(rng, word_vectors.size, word_vectors),
            "tags": inputs.tags.table(rng, tag_vectors.size, tag_vectors),
            "to_source": distances.table(inputs.longest, settings.distance_size),
            "to_target": distances.table(inputs.longest, settings.distance_size),
        }
        d = sum(embedding.shape[1] for embedding in p.values())
        units = settings.units or d
        for direction in ("forward", "backward"):
            if settings.cell == "lstm":
                p |= parameters.lstm(rng, direction, d, units, settings.lstm_biases)
            else:
                for matrix, rows in (("W", d), ("U", units)):
                    names = (f"{direction}.{matrix}_{gate}" for gate in GRU_GATES)
                    p |= {name: parameters.glorot(rng, rows, units) for name in names}
        p["output.W"] = parameters.glorot(rng, units, classes)
        p["output.b"] = np.zeros(classes, np.float32)
        if settings.attention:
            p["p"] = parameters.glorot(rng, units, 1)
        return cls(settings, inputs, p)

    def compiled(self) -> tuple["Trainer", "Function"]:
        """The loss with its update, and the log probabilities."""
        return _compiled(self.settings.cell, self.settings.attention, self.settings.lstm_biases)

    def training_batch(self, items: Sequence[Encoded], rng: np.random.Generator) -> Arrays:
        """A batch with its targets and its dropout masks."""
        batch, lanes = make_batch(items, self.settings.batch)
        d, classes = self.parameters["output.W"].shape
        batch["targets"] = np.eye(classes, dtype=np.float32)[[item.label for item in items]]
        batch["targets"] /= len(items)
        keep = lanes.keep(rng, d, self.settings.dropout)
        for direction in ("forward", "backward"):
            dropped = self.settings.dropout_on in ("final", direction)
            batch[f"keep_{direction}"] = keep if dropped else np.ones_like(keep)
        return batch

    def after_epoch(self: Self, trained: Arrays, epoch: int) -> Self:
        return replace(self, parameters=trained)

    @classmethod
    def train(
        cls: type[Self], instances: Sequence[Instance], settings: Settings, classes: int, seed: Seed
    ) -> Iterator[Epoch[Self]]:
        """Train a new network with Adam, and yield it after each epoch."""
        rng = np.random.default_rng(seed)
        network = cls.untrained(settings, Inputs.of(instances, settings), classes, rng)
        encoded = [network.inputs.encode(item) for item in instances]
        trainer, _ = network.compiled()
        run = trainer.start(network.parameters, settings.learning_rate)
        for epoch in range(1, settings.epochs + 1):
            losses = [
                run.step(network.training_batch(items, rng))
                for items in shuffled_batches(encoded, settings.batch, rng)
            ]
            network = network.after_epoch(run.parameters(), epoch)
            yield Epoch(epoch, network, fmean(map(float, losses)))

    def predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        """A word that training never saw is read with its pretrained vector."""
        seen = (word for item in instances for word in item.words)
        pretrained = table.load(self.settings.vectors)
        words, rows = self.inputs.words.extended(self.parameters["words"], seen, pretrained)
        inputs = self.inputs._replace(words=words)
        wider = replace(self, inputs=inputs, parameters=self.parameters | {"words": rows})
        encoded = [inputs.encode(item) for item in instances]
        return [
            prediction
            for first in range(0, len(encoded), PREDICTION_BATCH)
            for prediction in wider.predict_batch(encoded[first : first + PREDICTION_BATCH])
        ]

    def predict_batch(self, items: Sequence[Encoded]) -> list[Prediction]:
        batch, lanes = make_batch(items, block=BLAS_BLOCK)
        _, function = self.compiled()
        log_probabilities, *weights = function(self.parameters, batch)
        attention = lanes.split(weights[0]) if weights else [None] * len(items)
        return list(map(Prediction, np.exp(log_probabilities).tolist(), attention))
