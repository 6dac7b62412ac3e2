"""The ensemble, which tags in BIOES, and its recipe."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cwblstm.features import Example, Prepared
from cwblstm.network import Network
from cwblstm.tagger import Tagger
from cwblstm.training import Recipe
from cwblstm.tuned import features
from cwblstm.tuned.network import TunedNetwork
from cwblstm.tuned.settings import TunedSettings
from cwblstm.viterbi import Lattice
from preprocessing import bio
from preprocessing.document import Document
from theano_backend.epochs import Watch, other_members
from theano_backend.lanes import Lanes


@dataclass(frozen=True)
class TunedTagger(Tagger):
    """The CRF whose scores are the mean of its networks'. They share their vocabularies."""

    others: tuple[Network, ...] = ()

    @property
    def networks(self) -> tuple[Network, ...]:
        return self.network, *self.others

    @staticmethod
    def prepare(document: Document) -> Prepared:
        return features.prepare(document)

    def lattices(self, examples: Sequence[Example]) -> Iterator[tuple[Lattice, Lanes]]:
        words = {word for example in examples for word in example.words}
        networks = [network.with_words(words) for network in self.networks]
        transitions = np.mean([network.transitions for network in networks], axis=0)
        for batch, lanes in networks[0].prediction_batches(examples):
            z = np.mean([network.scores(batch) for network in networks], axis=0)
            yield Lattice(z, transitions, batch["starts"], batch["stops"]), lanes

    def predict(self, examples: Sequence[Example]) -> list[list[str]]:
        return [bio.as_bio(tags) for tags in super().predict(examples)]


@dataclass(frozen=True)
class TunedRecipe(Recipe):
    settings: TunedSettings = TunedSettings()
    network = TunedNetwork
    tagger = TunedTagger

    def examples(self, examples: Sequence[Example]) -> list[Example]:
        return [replace(example, tags=bio.as_bioes(example.tags)) for example in examples]

    def finish(
        self, tagger: Tagger, examples: Sequence[Example], seed: int, watch: Watch
    ) -> Tagger:
        """Train the other networks, for as many epochs as the first."""
        others = other_members(partial(self.epochs, examples), seed, self.settings.members, watch)
        return TunedTagger(tagger.network, tuple(other.network for other in others))
