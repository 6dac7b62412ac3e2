"""The ensemble, which tags in BIOES, at one level or two."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cwblstm.features import Example, Preparation, Prepared
from cwblstm.network import Network
from cwblstm.settings import Settings
from cwblstm.tagger import Found, Tagger, as_entities
from cwblstm.tuned import features, nesting, repairs
from cwblstm.tuned.settings import TunedSettings
from cwblstm.viterbi import Lattice
from preprocessing import bio
from preprocessing.calibration import Calibration
from preprocessing.document import Entity
from theano_backend.lanes import Lanes


@dataclass(frozen=True)
class TunedTagger(Tagger):
    """The CRF whose scores are the mean of its networks'. They share their vocabularies.

    Where entities nest, it finds the outermost, and `inner` the innermost. An entity whose
    calibrated confidence is under `least_confidence` is not reported.
    """

    others: tuple[Network, ...] = ()
    inner: "TunedTagger | None" = None
    calibration: Calibration = Calibration()
    least_confidence: float = 0

    @property
    def types(self) -> set[str]:
        return super().types | (self.inner.types if self.inner else set())

    @property
    def members(self) -> tuple[Network, ...]:
        """The networks of its own level."""
        return self.network, *self.others

    @property
    def networks(self) -> tuple[Network, ...]:
        return self.members + (self.inner.members if self.inner else ())

    @staticmethod
    def preparation(settings: Settings) -> Preparation:
        assert isinstance(settings, TunedSettings)
        return features.Expansion(settings.architecture.pos, settings.any_case)

    def lattices(self, examples: Sequence[Example]) -> Iterator[tuple[Lattice, Lanes]]:
        words = {word for example in examples for word in example.words}
        networks = [network.with_words(words) for network in self.members]
        transitions = np.mean([network.transitions for network in networks], axis=0)
        for batch, lanes in networks[0].prediction_batches(examples):
            z = np.mean([network.scores(batch) for network in networks], axis=0)
            yield Lattice(z, transitions, batch["starts"], batch["stops"]), lanes

    def predict(self, examples: Sequence[Example]) -> list[list[str]]:
        return [bio.as_bio(tags) for tags in super().predict(examples)]

    def find(self, documents: Sequence[Prepared]) -> list[list[list[Found]]]:
        settings, found = self.network.settings, super().find(documents)
        assert isinstance(settings, TunedSettings)
        if settings.repairs:
            found = [
                repairs.repaired(prepared.examples, sentences, settings.any_case)
                for prepared, sentences in zip(documents, found, strict=True)
            ]
        if self.inner:
            levels = zip(found, self.inner.find(documents), strict=True)
            found = [list(map(nesting.merged, outer, inner)) for outer, inner in levels]
        return [list(map(self._sure_enough, sentences)) for sentences in found]

    def _sure_enough(self, found: list[Found]) -> list[Found]:
        return [e for e in found if self.confidence(e.probability) >= self.least_confidence]

    def confidence(self, probability: float) -> float:
        return self.calibration(probability)

    def entities(self, documents: Sequence[Prepared]) -> list[tuple[Entity, ...]]:
        """Tags alone would lack its repairs and its second level."""
        return [
            as_entities(prepared, found, self.confidence)
            for prepared, found in zip(documents, self.find(documents), strict=True)
        ]
