"""A document as the tagger sees it: sentences of tokens, with POS tags and gold BIO tags."""

from collections.abc import Callable, Iterable, Sequence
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

    def expressible(self, nested: bool = False) -> list[Entity]:
        """The document's entities that BIO tags on these tokens give back unchanged."""
        sentences = [example.spans for example in self.examples]
        return bio.expressible(sentences, self.document.entities, nested)


Preparation = Callable[[Document], Prepared]


def prepare(document: Document, with_pos: bool = True) -> Prepared:
    """Split and POS-tag a document. Its annotations set the gold tags, and nothing else."""
    sentences = sentence_tokens(document)
    words = [words_at(document.text, spans) for spans in sentences]
    pos = map(analyser.bundled().pos if with_pos else _no_pos, words)
    tags = bio.to_tags(sentences, document.entities)
    return Prepared(document, list(map(Example, sentences, words, pos, tags)))


def _no_pos(words: Sequence[str]) -> list[str]:
    return [""] * len(words)


def examples_of(documents: Iterable[Prepared]) -> list[Example]:
    return [example for document in documents for example in document.examples]


def count_losses(
    documents: Sequence[Prepared], name: str, remedy: str, nested: bool = False
) -> None:
    """Count aloud the entities that BIO tags cannot express. Refuse a corpus if that is most."""
    total = sum(len(prepared.document.entities) for prepared in documents)
    lost = total - sum(len(prepared.expressible(nested)) for prepared in documents)
    depth = "between two others" if nested else "nested"
    cause = f"are {depth}, discontinuous or off token edges"
    count_unlearnable(name, lost, total, "entities", cause, remedy)
