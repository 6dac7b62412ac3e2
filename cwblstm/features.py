"""A document as the tagger sees it: sentences of tokens, with POS tags and gold BIO tags."""

from collections.abc import Iterable
from typing import NamedTuple

from preprocessing import analyser, bio
from preprocessing.document import Document, Span
from preprocessing.tokens import sentence_tokens


class Example(NamedTuple):
    """One sentence."""

    spans: list[Span]
    words: list[str]
    pos: list[str]
    tags: list[str]


class Prepared(NamedTuple):
    document: Document
    examples: list[Example]


def prepare(document: Document) -> Prepared:
    """Sentences and tokens come from the text alone; the annotations only set the tags."""
    sentences = sentence_tokens(document)
    examples = []
    for spans, tags in zip(sentences, bio.to_tags(sentences, document.entities), strict=True):
        words = [document.text[start:end] for start, end in spans]
        examples.append(Example(spans, words, analyser.bundled().pos(words), tags))
    return Prepared(document, examples)


def examples_of(documents: Iterable[Prepared]) -> list[Example]:
    return [example for document in documents for example in document.examples]
