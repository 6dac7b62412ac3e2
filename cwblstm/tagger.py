"""Applying a trained network to text: its best tags, and the entities that they mark."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple, TypeVar

import numpy as np

from cwblstm import features, scorer
from cwblstm.confidence import Posterior
from cwblstm.features import Example, Preparation, Prepared, examples_of
from cwblstm.network import Network
from cwblstm.settings import Settings
from cwblstm.viterbi import Lattice, viterbi
from preprocessing import bio
from preprocessing.counts import Counts
from preprocessing.document import Document, Entity, with_entities
from theano_backend.lanes import Lanes

_LONGEST_TERM = 6  # Tokens.
Result = TypeVar("Result")


class Found(NamedTuple):
    """An entity in a sentence: tokens `first` up to `stop`, with the CRF's probability of it."""

    first: int
    stop: int
    type: str
    probability: float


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
    def preparation(settings: Settings) -> Preparation:
        """How a tagger with these settings prepares a document."""
        return features.prepare

    @property
    def prepare(self) -> Preparation:
        return self.preparation(self.network.settings)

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

    def entities(self, documents: Sequence[Prepared]) -> list[tuple[Entity, ...]]:
        """Each document's predicted entities, for scoring."""
        tags = _by_document(documents, self.predict(examples_of(documents)))
        return [
            bio.to_entities([example.spans for example in prepared.examples], sentences)
            for prepared, sentences in zip(documents, tags, strict=True)
        ]

    def evaluate(self, documents: Sequence[Prepared]) -> Counts:
        """Score the predicted entities against the documents' own."""
        gold = (prepared.document.entities for prepared in documents)
        return Counts.total(map(scorer.count, gold, self.entities(documents)))

    def chunks(self, examples: Sequence[Example]) -> list[list[Found]]:
        """The entities on each sentence's best path."""
        names, found = self.network.known.tags, []
        for lattice, lanes in self.lattices(examples):
            best = viterbi(lattice)
            posterior = Posterior(lattice, names)
            for slots in lanes.split(np.arange(len(best))):
                chunks = bio.chunks([names[tag] for tag in best[slots].tolist()])
                found.append([Found(*c, posterior.probability(slots, c)) for c in chunks])
        return found

    def find(self, documents: Sequence[Prepared]) -> list[list[list[Found]]]:
        """For each document, each sentence's entities."""
        return _by_document(documents, self.chunks(examples_of(documents)))

    def confidence(self, probability: float) -> float:
        """An entity's confidence, from its probability."""
        return probability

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
        ended = [Prepared(bare, list(map(_with_full_stop, some))) for bare, some in prepared]
        types, annotated = self.types, []
        for document, text, found in zip(documents, prepared, self.find(ended), strict=True):
            kept = with_entities(document, (e for e in document.entities if e.type not in types))
            taken = {entity.id for entity in kept.entities}
            new = as_entities(text, found, self.confidence, taken)
            annotated.append(replace(kept, entities=kept.entities + new))
        return annotated


def _by_document(documents: Sequence[Prepared], results: Iterable[Result]) -> list[list[Result]]:
    """Group the results of all the documents' sentences, which are in order."""
    remaining = iter(results)
    return [[next(remaining) for _ in document.examples] for document in documents]


def as_entities(
    document: Prepared,
    found: Sequence[Sequence[Found]],
    confidence: Callable[[float], float],
    taken: Collection[str] = (),
) -> tuple[Entity, ...]:
    """What was found in each sentence, with offsets into the text, and ids that are not taken."""
    names = (f"T{number}" for number in count(1) if f"T{number}" not in taken)
    entities = []
    for example, sentence in zip(document.examples, found, strict=True):
        for first, stop, kind, probability in sentence:
            if tokens := example.spans[first:stop]:
                spans = ((tokens[0][0], tokens[-1][1]),)
                entities.append(Entity(next(names), kind, spans, round(confidence(probability), 4)))
    return tuple(entities)


def annotate(taggers: Sequence[Tagger], documents: Sequence[Document]) -> list[Document]:
    """Apply several taggers. Those that prepare a text alike, as the bundled do, share that."""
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
