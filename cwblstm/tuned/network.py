"""One network of the ensemble: the paper's, with frozen features, dropout and averaged weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from cwblstm.batches import Encoded, Encoder
from cwblstm.features import Example
from cwblstm.initial import Initialiser
from cwblstm.network import Network
from cwblstm.settings import Architecture
from cwblstm.tuned.features import FrozenEncoder, frozen_size, recased
from cwblstm.tuned.settings import TunedSettings
from theano_backend.epochs import averaged
from theano_backend.parameters import Arrays, uniform

if TYPE_CHECKING:
    from theano_backend.functions import Function, Trainer


@cache
def _compiled(architecture: Architecture) -> tuple["Trainer", "Function"]:
    from cwblstm.tuned import graph
    from theano_backend.functions import Function, Trainer

    trainer = Trainer(partial(graph.loss, architecture=architecture))
    return trainer, Function(partial(graph.prediction, architecture=architecture))


class _SmallValues(Initialiser):
    """First values that shrink with a layer's size, and biases of 0."""

    def embeddings(self, count: int, size: int) -> np.ndarray:
        return uniform(self.rng, (3 / size) ** 0.5, count, size)

    def filters(self, width: int) -> np.ndarray:
        return self.stacked(width, self.settings.character_size, self.settings.character_units)

    def biases(self, size: int) -> np.ndarray:
        return np.zeros(size, np.float32)


@dataclass(frozen=True)
class TunedNetwork(Network):
    settings: TunedSettings
    initialiser = _SmallValues

    @property
    def feature_size(self) -> int:
        return super().feature_size + frozen_size(self.settings.frozen)

    def compiled(self) -> tuple["Trainer", "Function"]:
        return _compiled(self.settings.architecture)

    def encoder(self, examples: Sequence[Example]) -> Encoder:
        return FrozenEncoder(examples, self.known, self.settings)

    def encoders(self, examples: Sequence[Example], rng: np.random.Generator) -> Iterator[Encoder]:
        if not self.settings.recased:
            return super().encoders(examples, rng)
        return (self.encoder(recased(examples, self.settings.recased, rng)) for _ in count())

    def training_batch(
        self, encoder: Encoder, sentences: Sequence[Encoded], rng: np.random.Generator
    ) -> Arrays:
        """Add the dropout masks. A dropped word takes row 0, the rare word's."""
        batch, lanes = encoder.training_batch(sentences, shared=False)
        batch["words"] *= lanes.keep(rng, 1, self.settings.word_dropout)[:, 0] > 0
        directions, units, _ = self.parameters["output.W"].shape
        for k in range(directions):
            batch[f"keep_context_{k}"] = lanes.keep(rng, units, self.settings.dropout)
        batch["keep_features"] = lanes.keep(rng, self.feature_size, self.settings.dropout)
        return batch

    def after_epoch(self, trained: Arrays, epoch: int) -> "TunedNetwork":
        mean = averaged(self.parameters, trained, epoch, self.settings.averaging)
        return replace(self, parameters=mean)
