"""The relation classifier: its parameters, its batches, training and prediction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from bgru_attention import graph
from bgru_attention.instances import Instance
from bgru_attention.settings import Settings
from preprocessing import distances
from preprocessing.vectors import table
from preprocessing.vocabulary import Vocabulary
from theano_backend import parameters
from theano_backend.functions import Function, Trainer
from theano_backend.lanes import Lanes
from theano_backend.parameters import Arrays

PREDICTION_BATCH = 64
_MOST_LANES = 24


class Encoded(NamedTuple):
    """`ids` has a row a word, and a column for each of `graph.EMBEDDINGS`."""

    ids: np.ndarray
    label: int


class Prediction(NamedTuple):
    """`chances` has the probability of each class."""

    chances: list[float]
    attention: np.ndarray | None

    @property
    def probability(self) -> float:
        """That the pair is related at all."""
        return 1 - self.chances[0]


@cache
def _compiled(cell: str, attention: bool) -> tuple[Trainer, Function]:
    """The other settings do not change the graph."""
    shape = Settings(cell=cell, attention=attention)  # type: ignore[arg-type]
    trainer = Trainer(partial(graph.loss, settings=shape), graph.WIDE)
    return trainer, Function(partial(graph.network, settings=shape), graph.WIDE)


def make_batch(items: Sequence[Encoded], most: int = _MOST_LANES) -> tuple[Arrays, Lanes]:
    lanes = Lanes([len(item.ids) for item in items], min(most, _MOST_LANES))
    ids = lanes.lay(np.concatenate([item.ids for item in items]))
    members = np.zeros((len(items), len(ids)), np.float32)
    members[lanes.owners, lanes.slots] = 1
    places = lanes.places()
    grid = np.zeros((len(items), max(len(item.ids) for item in items)), int)
    grid[lanes.owners, places] = lanes.slots + 1
    batch = dict(zip(graph.EMBEDDINGS, ids.T.copy(), strict=True))
    batch |= {"starts": lanes.starts(), "stops": lanes.stops(), "members": members}
    batch |= {"grid": grid, "owners": lanes.lay(lanes.owners), "places": lanes.lay(places)}
    return batch | {"first": lanes.first, "last": lanes.last}, lanes


def initial_parameters(
    settings: Settings,
    words: Vocabulary,
    tags: Vocabulary,
    longest: int,
    classes: int,
    rng: np.random.Generator,
) -> Arrays:
    word_vectors, tag_vectors = table.load(settings.vectors), table.load("pos_tags")
    p = {
        "words": words.table(rng, word_vectors.size, word_vectors),
        "tags": tags.table(rng, tag_vectors.size, tag_vectors),
        "to_source": distances.table(longest, settings.distance_size),
        "to_target": distances.table(longest, settings.distance_size),
    }
    d = sum(embedding.shape[1] for embedding in p.values())
    for name in ("forward", "backward"):
        if settings.cell == "lstm":
            p |= parameters.lstm(rng, name, d, d)
        else:
            matrices = (f"{name}.{matrix}_{k}" for matrix in "WU" for k in graph.GRU_GATES)
            p |= {matrix: parameters.glorot(rng, d, d) for matrix in matrices}
    p |= {"output.W": parameters.glorot(rng, d, classes), "output.b": np.zeros(classes, np.float32)}
    if settings.attention:
        p["p"] = parameters.glorot(rng, d, 1)
    return p


@dataclass(frozen=True)
class Model:
    settings: Settings
    words: Vocabulary
    tags: Vocabulary
    longest: int  # s in equation (1).
    parameters: Arrays

    @classmethod
    def untrained(
        cls,
        instances: Sequence[Instance],
        settings: Settings,
        rng: np.random.Generator,
        classes: int = 2,
    ) -> "Model":
        word_vectors, tag_vectors = table.load(settings.vectors), table.load("pos_tags")
        words = Vocabulary.of((w for item in instances for w in item.words), word_vectors)
        tags = Vocabulary.of((t for item in instances for t in item.tags), tag_vectors)
        longest = max(
            max(at, len(item.words) - 1 - at)
            for item in instances
            for at in (item.source, item.target)
        )
        p = initial_parameters(settings, words, tags, longest, classes, rng)
        return cls(settings, words, tags, longest, p)

    def encode(self, item: Instance) -> Encoded:
        places = (item.source, item.target)
        away = [
            distances.rows(distances.relative(len(item.words), at), self.longest) for at in places
        ]
        columns = [self.words.ids(item.words), self.tags.ids(item.tags), *away]
        return Encoded(np.array(columns).T, item.label)

    def training_batch(self, items: Sequence[Encoded], rng: np.random.Generator) -> Arrays:
        batch, lanes = make_batch(items, self.settings.batch)
        d, classes = self.parameters["output.W"].shape
        batch["targets"] = np.eye(classes, dtype=np.float32)[[item.label for item in items]]
        batch["targets"] /= len(items)
        keep = lanes.keep(rng, d, self.settings.dropout)
        for name in ("forward", "backward"):
            dropped = self.settings.dropout_on in ("final", name)
            batch[f"keep_{name}"] = keep if dropped else np.ones_like(keep)
        return batch

    def functions(self) -> tuple[Trainer, Function]:
        return _compiled(self.settings.cell, self.settings.attention)

    def predict(self, instances: Sequence[Instance]) -> list[Prediction]:
        unseen = (word for item in instances for word in item.words)
        pretrained = table.load(self.settings.vectors)
        words, rows = self.words.extended(self.parameters["words"], unseen, pretrained)
        wider = replace(self, words=words, parameters=self.parameters | {"words": rows})
        encoded = [wider.encode(item) for item in instances]
        return [
            prediction
            for first in range(0, len(encoded), PREDICTION_BATCH)
            for prediction in wider.predict_batch(encoded[first : first + PREDICTION_BATCH])
        ]

    def predict_batch(self, items: Sequence[Encoded]) -> list[Prediction]:
        batch, lanes = make_batch(items)
        log_probabilities, *weights = self.functions()[1](self.parameters, batch)
        attention = lanes.split(weights[0]) if weights else [None] * len(items)
        return list(map(Prediction, np.exp(log_probabilities).tolist(), attention))


def train(
    instances: Sequence[Instance], settings: Settings, seed: int | Sequence[int], classes: int = 2
) -> Iterator[tuple[Model, float]]:
    """The model and its mean loss after each epoch. Finish one run before starting another."""
    rng = np.random.default_rng(seed)
    model = Model.untrained(instances, settings, rng, classes)
    encoded = [model.encode(item) for item in instances]
    trainer, _ = model.functions()
    trainer.start(model.parameters, settings.rate)
    for epoch in range(1, settings.epochs + 1):
        shuffled = [encoded[n] for n in rng.permutation(len(encoded))]
        losses = [
            trainer.step(model.training_batch(shuffled[first : first + settings.batch], rng))
            for first in range(0, len(shuffled), settings.batch)
        ]
        p = parameters.averaged(model.parameters, trainer.parameters(), epoch, settings.averaging)
        model = replace(model, parameters=p)
        yield model, float(np.mean(losses))
