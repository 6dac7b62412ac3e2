"""Applying a trained network to documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, starmap

import numpy as np

from bgru_attention import schema, scorer
from bgru_attention.candidates import Candidate, candidates
from bgru_attention.instances import Instance
from bgru_attention.network import Network
from bgru_attention.ranking import Ranking
from bgru_attention.schema import Schema
from preprocessing.counts import Counts
from preprocessing.document import Document, Relation

_CANDIDATES_AT_ONCE = 4096


@dataclass(frozen=True)
class Linker:
    """A trained relation model. Any number of threads may share one."""

    network: Network
    schema: Schema

    @property
    def networks(self) -> tuple[Network, ...]:
        return (self.network,)

    def instances(self, found: Sequence[Candidate]) -> list[Instance]:
        return [self.network.instance(candidate, self.network.settings) for candidate in found]

    def probabilities(self, found: Sequence[Candidate]) -> np.ndarray:
        """(candidates, classes). Class 0 is no relation."""
        predictions = self.network.predict(self.instances(found))
        return np.array([prediction.probabilities for prediction in predictions])

    def _ranked(self, found: Sequence[Candidate]) -> tuple[Ranking, np.ndarray]:
        """The ranking, and each candidate's probability of the class that it has there."""
        probabilities = np.zeros((len(found), len(self.schema) + 1))
        for first in range(0, len(found), _CANDIDATES_AT_ONCE):
            some = slice(first, first + _CANDIDATES_AT_ONCE)
            probabilities[some] = self.probabilities(found[some])
        none, by_kind = probabilities[:, 0], probabilities[:, 1:]
        labels, likeliest = Ranking.of(found, by_kind, self.schema)
        return Ranking(labels, likeliest / np.maximum(likeliest + none, 1e-30)), likeliest

    def rank(self, found: Sequence[Candidate]) -> Ranking:
        """A candidate's score is the probability of its likeliest kind, against no relation.

        With one kind, as in BB-event, that is just its probability.
        """
        ranking, _ = self._ranked(found)
        return ranking

    def _classified(self, found: Sequence[Candidate]) -> Iterator[tuple[Candidate, int, float]]:
        """Each candidate, its class (0 under the threshold), and its best kind's probability."""
        ranking, probabilities = self._ranked(found)
        labels = ranking.above(self.network.settings.threshold)
        return zip(found, labels.tolist(), probabilities.tolist(), strict=True)

    def decide(self, found: Sequence[Candidate]) -> list[Relation | None]:
        """Each candidate's relation, if its score is above the settings' threshold."""
        return list(starmap(self._relation, self._classified(found)))

    def _relation(self, candidate: Candidate, label: int, probability: float) -> Relation | None:
        if not label or not self.reports(candidate, probability):
            return None
        kind = self.schema[label - 1]
        confidence = round(self.confidence(candidate, probability), 4)
        return Relation(kind.type, *candidate.pair, kind.roles, confidence)

    def reports(self, candidate: Candidate, probability: float) -> bool:
        """Whether a relation that passed the threshold is kept. The paper's model keeps all."""
        return True

    def confidence(self, candidate: Candidate, probability: float) -> float:
        """A relation's confidence, from its class's probability."""
        return probability

    def judged(self, found: Sequence[Candidate]) -> list[tuple[float, bool]]:
        """Each predicted relation's probability, and whether it is its candidate's label."""
        return [
            (probability, label == candidate.label)
            for candidate, label, probability in self._classified(found)
            if label
        ]

    def _predict(self, documents: Sequence[Document]) -> list[tuple[Relation, ...]]:
        renamed = (schema.with_its_type_names(document, self.schema) for document in documents)
        found = [candidates([document], self.schema) for document in renamed]
        decisions = iter(self.decide([candidate for some in found for candidate in some]))
        return [tuple(filter(None, islice(decisions, len(some)))) for some in found]

    def relate(self, document: Document) -> tuple[Relation, ...]:
        """The relations between the document's entities, each within a sentence."""
        return self._predict([document])[0]

    def annotate(self, documents: Sequence[Document]) -> list[Document]:
        """Find each document's relations. They replace any of the same types; other types stay."""
        types = {kind.type for kind in self.schema}
        annotated = []
        for document, found in zip(documents, self._predict(documents), strict=True):
            kept = (relation for relation in document.relations if relation.type not in types)
            annotated.append(replace(document, relations=(*kept, *found)))
        return annotated

    def evaluate(self, documents: Sequence[Document]) -> Counts:
        """Score the predicted relations against the documents' own."""
        return Counts.total(
            scorer.count(gold, schema.pairs(predicted, kind), kind)
            for gold, predicted in zip(documents, self.annotate(documents), strict=True)
            for kind in self.schema
        )
