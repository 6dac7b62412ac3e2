"""The networks with our inputs, their mixture with the regression, and its recipe."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import prod

import numpy as np

from bgru_attention import scorer
from bgru_attention.candidates import Candidate, candidates
from bgru_attention.instances import ENTITY_2, Instance, instance
from bgru_attention.linker import Linker
from bgru_attention.network import Network
from bgru_attention.schema import Schema, pairs
from bgru_attention.settings import Settings
from bgru_attention.training import Recipe, Trial
from bgru_attention.tuned.regression import Regression
from bgru_attention.tuned.settings import TunedSettings
from preprocessing import trees
from preprocessing.calibration import Calibration
from preprocessing.document import Document, Relation
from preprocessing.tokens import folded_words
from theano_backend.epochs import Epoch, averaged, other_members, unwatched
from theano_backend.parameters import Arrays


@dataclass(frozen=True)
class TunedNetwork(Network):
    settings: TunedSettings

    @staticmethod
    def instance(candidate: Candidate, settings: Settings) -> Instance:
        """Directed dependency labels replace POS, and the target keeps its head word."""
        plain, tokens = instance(candidate, settings), candidate.context.tokens
        up, down = trees.path(candidate.context.heads, candidate.source.head, candidate.target.head)
        directions = dict.fromkeys(up[:-1], ">") | dict.fromkeys(down, "<")
        tags = tuple(tokens[node].label + directions.get(node, "^") for node in plain.nodes)
        words = list(plain.words)
        *_, words[plain.target] = folded_words(tokens[candidate.target.head].text) or [ENTITY_2]
        return plain._replace(words=tuple(words), tags=tags)

    def after_epoch(self, trained: Arrays, epoch: int) -> "TunedNetwork":
        mean = averaged(self.parameters, trained, epoch, self.settings.averaging)
        return replace(self, parameters=mean)


@dataclass(frozen=True)
class TunedLinker(Linker):
    """The mean of its networks' probabilities, mixed with the regression's.

    A model from release 0.2.0 has no `calibration`, and its confidences are its probabilities.
    """

    network: TunedNetwork
    regression: Regression
    others: tuple[Network, ...] = ()
    calibration: Calibration | None = Calibration()

    @property
    def networks(self) -> tuple[Network, ...]:
        return self.network, *self.others

    def probabilities(self, found: Sequence[Candidate]) -> np.ndarray:
        instances = self.instances(found)
        each = [[p.probabilities for p in network.predict(instances)] for network in self.networks]
        mean = np.mean(each, axis=0)
        share = self.network.settings.regression_share
        return mean + share * (self.regression.probabilities(found) - mean)

    def reports(self, candidate: Candidate, probability: float) -> bool:
        """Not a relation whose doubtful entities bring its probability under half the threshold."""
        both = _confidence_in_entities(candidate)
        if self.calibration is None or both == 1:
            return True
        return probability * both >= self.network.settings.threshold / 2

    def confidence(self, candidate: Candidate, probability: float) -> float:
        """A relation is right only if both of its entities are."""
        if self.calibration is None:
            return probability
        return self.calibration(probability) * _confidence_in_entities(candidate)


def _confidence_in_entities(candidate: Candidate) -> float:
    """That both are right. A given entity is sure."""
    entities = candidate.source.entity, candidate.target.entity
    return prod(entity.confidence for entity in entities if entity.confidence is not None)


@dataclass(frozen=True)
class TunedRecipe(Recipe):
    settings: TunedSettings = TunedSettings()

    def examples(self, documents: Sequence[Document], schema: Schema) -> list[Candidate]:
        """In training, a relation also holds of the entities that are equivalent to its own."""
        return candidates((_through_equivalences(d, schema) for d in documents), schema)

    def epochs(
        self, found: Sequence[Candidate], schema: Schema, seed: int
    ) -> Iterator[Epoch[Linker]]:
        classes = len(schema) + 1
        instances = [TunedNetwork.instance(candidate, self.settings) for candidate in found]
        regression = Regression.fit(found, classes, self.settings.regression_cost)
        for epoch in TunedNetwork.train(instances, self.settings, classes, seed):
            yield Epoch(epoch.number, TunedLinker(epoch.model, schema, regression), epoch.loss)

    def finish(self, linker: Linker, found: Sequence[Candidate], seed: int) -> Linker:
        """Train the other networks, for as many epochs as the first."""
        assert isinstance(linker, TunedLinker)
        classes = len(linker.schema) + 1
        train = partial(TunedNetwork.train, linker.instances(found), self.settings, classes)
        others = other_members(train, seed, self.settings.members, unwatched)
        return replace(linker, others=tuple(others))

    def calibrated(self, linker: Linker, trials: Iterable[Trial]) -> Linker:
        assert isinstance(linker, TunedLinker)
        judged = [
            prediction
            for judge, documents in trials
            for prediction in judge.judged(self.examples(documents, judge.schema))
        ]
        return replace(linker, calibration=Calibration.fit(judged))


def _through_equivalences(document: Document, schema: Schema) -> Document:
    same = scorer.classes_of(document)
    relations = (
        Relation(kind.type, a, b, kind.roles)
        for kind in schema
        for source, target in pairs(document, kind)
        for a in sorted(same[source])
        for b in sorted(same[target])
    )
    return replace(document, relations=tuple(relations))
