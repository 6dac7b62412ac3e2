"""A relation model with its schema: trained on any corpus, and applied to any document."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bgru_attention import scorer
from bgru_attention.candidates import Candidate, candidates
from bgru_attention.instances import instance
from bgru_attention.linear import Linear
from bgru_attention.model import Model
from bgru_attention.schema import Schema, pairs
from bgru_attention.settings import Settings
from preprocessing import analyser
from preprocessing.counts import Counts
from preprocessing.document import Document, Relation
from preprocessing.tokens import gdep_tokens, sentence_tokens


def parsed(document: Document) -> Document:
    """With a parse of just the sentences that hold two entities or more."""
    if document.parse or len(document.entities) < 2:
        return document
    starts = sorted(entity.start for entity in document.entities)
    ends = sorted(entity.end for entity in document.entities)
    parse = (
        analyser.bundled().parse(document.text, tokens)
        for tokens in sentence_tokens(document, gdep_tokens)
        if bisect_left(starts, tokens[-1][1]) - bisect_right(ends, tokens[0][0]) >= 2
    )
    return replace(document, parse=tuple(parse))


@dataclass(frozen=True)
class Linker:
    """The mean of its networks' probabilities, mixed with the linear model's if it has one."""

    members: tuple[Model, ...]
    schema: Schema
    linear: Linear | None = None

    @property
    def settings(self) -> Settings:
        return self.members[0].settings

    def chances(self, found: Sequence[Candidate]) -> np.ndarray:
        """(candidates, classes)."""
        items = [instance(candidate, self.settings) for candidate in found]
        mean = np.mean([[p.chances for p in m.predict(items)] for m in self.members], axis=0)
        if self.linear and self.settings.linear and found:
            mean += self.settings.linear * (self.linear.chances(found) - mean)
        return mean

    def relate(self, document: Document) -> tuple[Relation, ...]:
        """The relations between the document's entities, each within a sentence."""
        return self.annotate([document])[0].relations

    def annotate(self, documents: Sequence[Document]) -> list[Document]:
        """The documents, with the relations found in place of any that they had."""
        found = [candidates([parsed(document)], self.schema) for document in documents]
        chances = iter(self.chances([candidate for some in found for candidate in some]).tolist())
        annotated = []
        for document, some in zip(documents, found, strict=True):
            relations = (self._relation(candidate, next(chances)) for candidate in some)
            annotated.append(
                replace(document, relations=tuple(filter(None, relations)), equivalences=())
            )
        return annotated

    def _relation(self, candidate: Candidate, chances: Sequence[float]) -> Relation | None:
        """The likeliest kind that these types of entity can have, if it beats none by enough."""
        link = candidate.source.entity.type, candidate.target.entity.type
        allowed = (
            (p, kind)
            for p, kind in zip(chances[1:], self.schema, strict=True)
            if link in kind.links
        )
        (chance, kind), threshold = max(allowed), self.settings.threshold or 0.5
        return (
            Relation(kind.type, *candidate.pair, kind.roles, round(chance, 4))
            if chance > threshold * (chance + chances[0])
            else None
        )

    def evaluate(self, documents: Sequence[Document]) -> Counts:
        return Counts.total(
            scorer.count(gold, pairs(ours, kind), kind)
            for gold, ours in zip(documents, self.annotate(documents), strict=True)
            for kind in self.schema
        )
