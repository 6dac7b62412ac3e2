"""A relation model with its schema: trained on any corpus, and applied to any document."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bgru_attention import scorer
from bgru_attention.candidates import Candidate, candidates
from bgru_attention.instances import instance
from bgru_attention.model import Model
from bgru_attention.model import train as train_model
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
    model: Model
    schema: Schema

    def relate(self, document: Document) -> tuple[Relation, ...]:
        """The relations between the document's entities, each within a sentence."""
        return self.annotate([document])[0].relations

    def annotate(self, documents: Sequence[Document]) -> list[Document]:
        """The documents, with the relations found in place of any that they had."""
        found = [candidates([parsed(document)], self.schema) for document in documents]
        items = [instance(candidate, self.model.settings) for some in found for candidate in some]
        predictions = iter(self.model.predict(items))
        annotated = []
        for document, some in zip(documents, found, strict=True):
            relations = (self._relation(candidate, next(predictions).chances) for candidate in some)
            annotated.append(
                replace(document, relations=tuple(filter(None, relations)), equivalences=())
            )
        return annotated

    def _relation(self, candidate: Candidate, chances: Sequence[float]) -> Relation | None:
        """The likeliest kind that these types of entity can have, if it is likelier than none."""
        link = candidate.source.entity.type, candidate.target.entity.type
        allowed = (
            (p, kind)
            for p, kind in zip(chances[1:], self.schema, strict=True)
            if link in kind.links
        )
        chance, kind = max(allowed)
        return (
            Relation(kind.type, *candidate.pair, kind.roles, round(chance, 4))
            if chance > chances[0]
            else None
        )

    def evaluate(self, documents: Sequence[Document]) -> Counts:
        return Counts.total(
            scorer.count(gold, pairs(ours, kind), kind)
            for gold, ours in zip(documents, self.annotate(documents), strict=True)
            for kind in self.schema
        )


def train(
    documents: Sequence[Document], schema: Schema, settings: Settings, seed: int
) -> Iterator[tuple[Linker, float]]:
    """The linker and its mean loss after each epoch."""
    items = [
        instance(candidate, settings) for candidate in candidates(map(parsed, documents), schema)
    ]
    for trained, loss in train_model(items, settings, seed, len(schema) + 1):
        yield Linker(trained, schema), loss
