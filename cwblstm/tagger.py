"""Applying a trained network to text: its best tags, and the entities that they mark."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from cwblstm import features, scorer
from cwblstm.confidence import Posterior
from cwblstm.features import Example, Prepared, examples_of
from cwblstm.network import Network
from cwblstm.viterbi import Lattice, viterbi
from preprocessing import bio
from preprocessing.counts import Counts
from preprocessing.document import Document, Entity, with_entities
from theano_backend.lanes import Lanes

_LONGEST_TERM = 6  # Tokens.


@dataclass(frozen=True)
class Tagger:
    """A trained tagger. Any number of threads may share one."""

    network: Network

    @property
    def types(self) -> set[str]:
        """The types of entity that it finds."""
        return self.network.known.types

    @property
    def networks(self) -> tuple[Network, ...]:
        return (self.network,)

    @staticmethod
    def prepare(document: Document) -> Prepared:
        return features.prepare(document)

    def lattices(self, examples: Sequence[Example]) -> Iterator[tuple[Lattice, Lanes]]:
        """The sentences' scores, a batch at a time."""
        network = self.network.with_words(word for example in examples for word in example.words)
        for batch, lanes in network.prediction_batches(examples):
            z = network.scores(batch)
            yield Lattice(z, network.transitions, batch["starts"], batch["stops"]), lanes

    def predict(self, examples: Sequence[Example]) -> list[list[str]]:
        """Each sentence's BIO tags."""
        names = np.array(self.network.known.tags, object)
        return [
            tags.tolist()
            for lattice, lanes in self.lattices(examples)
            for tags in lanes.split(names[viterbi(lattice)])
        ]

    def predict_documents(self, documents: Sequence[Prepared]) -> list[list[list[str]]]:
        """For each document, each sentence's BIO tags."""
        tags = iter(self.predict(examples_of(documents)))
        return [[next(tags) for _ in document.examples] for document in documents]

    def evaluate(self, documents: Sequence[Prepared]) -> Counts:
        """Score the predicted entities against the documents' own."""
        return Counts.total(
            scorer.count(prepared.document.entities, entities_of(prepared, tags))
            for prepared, tags in zip(documents, self.predict_documents(documents), strict=True)
        )

    def chunks(self, examples: Sequence[Example]) -> list[list[tuple[bio.Chunk, float]]]:
        """Each sentence's entities, as runs of tokens, each with its probability."""
        names, found = self.network.known.tags, []
        for lattice, lanes in self.lattices(examples):
            best = viterbi(lattice)
            posterior = Posterior(lattice, names)
            for slots in lanes.split(np.arange(len(best))):
                chunks = bio.chunks([names[tag] for tag in best[slots].tolist()])
                found.append([(chunk, posterior.probability(slots, chunk)) for chunk in chunks])
        return found

    def tag(self, text: str) -> tuple[Entity, ...]:
        """The entities in `text`, in order. Their offsets index it exactly as it is."""
        return self.annotate([Document("text", text)])[0].entities

    def annotate(self, documents: Sequence[Document]) -> list[Document]:
        """Find each document's entities. They replace any of the same types; other types stay."""
        return annotate([self], documents)

    def annotate_prepared(
        self, documents: Sequence[Document], prepared: Sequence[Prepared]
    ) -> list[Document]:
        """The same, for documents whose text has been through `prepare`."""
        chunks = iter(self.chunks(list(map(_with_full_stop, examples_of(prepared)))))
        types, annotated = self.types, []
        for document, (_, examples) in zip(documents, prepared, strict=True):
            kept = with_entities(document, (e for e in document.entities if e.type not in types))
            taken = {entity.id for entity in kept.entities}
            names = (f"T{number}" for number in count(1) if f"T{number}" not in taken)
            found = []
            for example in examples:
                for (first, stop, kind), probability in next(chunks):
                    if tokens := example.spans[first:stop]:
                        span = tokens[0][0], tokens[-1][1]
                        found.append(Entity(next(names), kind, (span,), round(probability, 4)))
            annotated.append(replace(kept, entities=(*kept.entities, *found)))
        return annotated


def annotate(taggers: Sequence[Tagger], documents: Sequence[Document]) -> list[Document]:
    """Apply several taggers. Those of one preset share their sentences, tokens and POS tags."""
    bare = [replace(document, entities=()) for document in documents]
    prepared = {prepare: list(map(prepare, bare)) for prepare in {t.prepare for t in taggers}}
    annotated = list(documents)
    for tagger in taggers:
        annotated = tagger.annotate_prepared(annotated, prepared[tagger.prepare])
    return annotated


def _with_full_stop(example: Example) -> Example:
    """End a bare term as the sentences of training end. The full stop has no span in the text."""
    if len(example.words) > _LONGEST_TERM or not example.words[-1].isalnum():
        return example
    words, pos = [*example.words, "."], [*example.pos, "."]
    return replace(example, words=words, pos=pos, tags=[*example.tags, "O"])


def entities_of(document: Prepared, tags: Sequence[Sequence[str]]) -> tuple[Entity, ...]:
    """The entities that each sentence's tags mark."""
    return bio.to_entities([example.spans for example in document.examples], tags)
