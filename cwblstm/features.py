"""A document as the tagger sees it: sentences of tokens, with POS tags and gold BIO tags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from preprocessing import analyser, bio
from preprocessing.document import Document, Entity, Span
from preprocessing.ledger import count_unlearnable
from preprocessing.tokens import sentence_tokens, words_at


@dataclass(frozen=True)
class Example:
    """One sentence."""

    spans: list[Span]
    words: list[str]
    pos: list[str]
    tags: list[str]


class Prepared(NamedTuple):
    document: Document
    examples: list[Example]

    def expressible(self) -> list[Entity]:
        """The document's entities that BIO tags on these tokens give back unchanged."""
        return bio.expressible([example.spans for example in self.examples], self.document.entities)


def prepare(document: Document) -> Prepared:
    """Split and POS-tag a document. Its annotations set the gold tags, and nothing else."""
    sentences = sentence_tokens(document)
    words = [words_at(document.text, spans) for spans in sentences]
    pos = map(analyser.bundled().pos, words)
    tags = bio.to_tags(sentences, document.entities)
    return Prepared(document, list(map(Example, sentences, words, pos, tags)))


def examples_of(documents: Iterable[Prepared]) -> list[Example]:
    return [example for document in documents for example in document.examples]


def count_losses(documents: Sequence[Prepared], name: str, remedy: str) -> None:
    """Count aloud the entities that BIO tags cannot express. Refuse a corpus if that is most."""
    total = sum(len(prepared.document.entities) for prepared in documents)
    lost = total - sum(len(prepared.expressible()) for prepared in documents)
    cause = "are nested, discontinuous or off token edges"
    count_unlearnable(name, lost, total, "entities", cause, remedy)
