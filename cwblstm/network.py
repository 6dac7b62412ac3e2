"""One network: its parameters, its batches, and its compiled graph."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice, repeat
from statistics import fmean
from typing import TYPE_CHECKING, ClassVar, TypeVar

import numpy as np

from cwblstm.batches import Encoded, Encoder, Vocabularies
from cwblstm.features import Example
from cwblstm.initial import Initialiser
from cwblstm.settings import Architecture, Settings
from preprocessing.tokens import fold
from preprocessing.vectors import table
from theano_backend.epochs import Epoch, Seed, shuffled_batches
from theano_backend.lanes import Lanes
from theano_backend.parameters import Arrays

if TYPE_CHECKING:
    from theano_backend.functions import Function, Trainer

_PREDICTION_TOKENS = 6000
Self = TypeVar("Self", bound="Network")


@cache
def _compiled(architecture: Architecture) -> tuple["Trainer", "Function"]:
    """Theano starts here, so that all else in this module works without it."""
    from cwblstm import graph
    from theano_backend.functions import Function, Trainer

    trainer = Trainer(partial(graph.training, architecture=architecture))
    return trainer, Function(partial(graph.prediction, architecture=architecture))


def pretrained(settings: Settings) -> table.Vectors | None:
    return table.load(settings.vectors) if settings.vectors else None


@dataclass(frozen=True)
class Network:
    settings: Settings
    known: Vocabularies
    parameters: Arrays
    initialiser: ClassVar[type[Initialiser]] = Initialiser

    @classmethod
    def untrained(
        cls: type[Self], settings: Settings, known: Vocabularies, rng: np.random.Generator
    ) -> Self:
        initial = cls.initialiser(settings, known, rng)
        network = cls(settings, known, initial.features(pretrained(settings)))
        layers = initial.layers(network.feature_size)
        return replace(network, parameters=network.parameters | layers)

    @property
    def feature_size(self) -> int:
        """d, the size of a token's features."""
        settings, architecture = self.settings, self.settings.architecture
        character_parts = {"none": 0, "blstm": 2, "cnn": len(architecture.cnn_widths)}
        characters = character_parts[architecture.characters] * settings.character_units
        pos = settings.pos_size if architecture.pos else 0
        return self.parameters["words"].shape[1] + pos + characters

    @property
    def transitions(self) -> np.ndarray:
        """A word-level output is a CRF whose transitions are all 0."""
        tags = len(self.known.tags)
        return self.parameters.get("transitions", np.zeros((tags, tags), np.float32))

    def compiled(self) -> tuple["Trainer", "Function"]:
        """The loss with its update, and the tag scores."""
        return _compiled(self.settings.architecture)

    def encoder(self, examples: Sequence[Example]) -> Encoder:
        return Encoder(examples, self.known, self.settings.architecture)

    def encoders(self, examples: Sequence[Example], rng: np.random.Generator) -> Iterator[Encoder]:
        """The sentences of each epoch of training. In the paper they are always the same."""
        return repeat(self.encoder(examples))

    def training_batch(
        self, encoder: Encoder, sentences: Sequence[Encoded], rng: np.random.Generator
    ) -> Arrays:
        batch, _ = encoder.training_batch(sentences)
        return batch

    def after_epoch(self: Self, trained: Arrays, epoch: int) -> Self:
        return replace(self, parameters=trained)

    @classmethod
    def train(
        cls: type[Self], examples: Sequence[Example], settings: Settings, seed: Seed
    ) -> Iterator[Epoch[Self]]:
        """Train a new network, and yield it after each epoch."""
        rng = np.random.default_rng(seed)
        network = cls.untrained(settings, Vocabularies.of(examples, pretrained(settings)), rng)
        yield from network.learn(network.encoders(examples, rng), rng)

    def learn(
        self: Self, encoders: Iterable[Encoder], rng: np.random.Generator
    ) -> Iterator[Epoch[Self]]:
        """Train with Adam, an epoch on each encoder's sentences."""
        network, settings = self, self.settings
        trainer, _ = network.compiled()
        run = trainer.start(network.parameters, settings.learning_rate)
        for epoch, encoder in enumerate(islice(encoders, settings.epochs), 1):
            losses = [
                run.step(network.training_batch(encoder, sentences, rng))
                for sentences in shuffled_batches(encoder.sentences, settings.batch, rng)
            ]
            network = network.after_epoch(run.parameters(), epoch)
            yield Epoch(epoch, network, fmean(map(float, losses)))

    def with_words(self: Self, words: Iterable[str]) -> Self:
        """Add the pretrained vectors of those of the words that training never saw."""
        if not (vectors := pretrained(self.settings)):
            return self
        folded = set(map(fold, set(words)))
        wider, rows = self.known.words.extended(self.parameters["words"], folded, vectors)
        known = replace(self.known, words=wider)
        return replace(self, known=known, parameters=self.parameters | {"words": rows})

    def prediction_batches(self, examples: Sequence[Example]) -> Iterator[tuple[Arrays, Lanes]]:
        encoder = self.encoder(examples)
        first = tokens = 0
        for stop, sentence in enumerate(encoder.sentences, 1):
            tokens += len(sentence.words)
            if tokens >= _PREDICTION_TOKENS or stop == len(examples):
                yield encoder.prediction_batch(encoder.sentences[first:stop])
                first, tokens = stop, 0

    def scores(self, batch: Arrays) -> np.ndarray:
        """z, each tag's score at each slot of a batch for prediction."""
        _, function = self.compiled()
        [z] = function(self.parameters, batch)
        return z
