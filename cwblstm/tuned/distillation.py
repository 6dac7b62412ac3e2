"""Distillation: one small network learns from a corpus and from text that an ensemble labelled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cwblstm.batches import Vocabularies
from cwblstm.features import Example
from cwblstm.network import pretrained
from cwblstm.tagger import Tagger
from cwblstm.tuned import nesting
from cwblstm.tuned.training import TunedRecipe
from theano_backend.epochs import Epoch, Seed


@dataclass(frozen=True)
class StudentRecipe(TunedRecipe):
    """Each epoch reads all of the corpus, and a new part of the model-labelled `silver` text.

    Only the corpus's words have trained vectors, so the model is no larger for the other text.
    """

    silver: Sequence[Example] = ()

    def for_innermost(self) -> "StudentRecipe":
        return replace(self, silver=list(map(nesting.innermost, self.silver)))

    def epochs(self, examples: Sequence[Example], seed: Seed) -> Iterator[Epoch[Tagger]]:
        rng, settings = np.random.default_rng(seed), self.settings
        gold, silver = self.examples(examples), self.examples(self.silver)
        known = replace(
            Vocabularies.of([*gold, *silver], None),
            words=Vocabularies.of(gold, pretrained(settings)).words,
        )
        network = self.network.untrained(settings, known, rng)
        parts = np.array_split(rng.permutation(len(silver)), settings.epochs)
        lessons = (gold + [silver[n] for n in part] for part in parts)
        encoders = (next(network.encoders(lesson, rng)) for lesson in lessons)
        for epoch in network.learn(encoders, rng):
            yield Epoch(epoch.number, self.tagger(epoch.model), epoch.loss)
