"""A document as the tagger sees it: sentences of tokens, with POS tags and gold BIO tags."""

from collections.abc import Iterable
from typing import NamedTuple

from preprocessing import abbreviations, analyser, bio
from preprocessing.document import Document, Span
from preprocessing.tokens import sentence_tokens, words_at


class Example(NamedTuple):
    """One sentence. `meanings` pairs each token of a short form with its long form."""

    spans: list[Span]
    words: list[str]
    pos: list[str]
    tags: list[str]
    meanings: tuple[tuple[int, abbreviations.Phrase], ...] = ()


class Prepared(NamedTuple):
    document: Document
    examples: list[Example]


def prepare(document: Document) -> Prepared:
    """Sentences and tokens come from the text alone; the annotations only set the tags."""
    sentences = sentence_tokens(document)
    words = [words_at(document.text, spans) for spans in sentences]
    pos, tags = map(analyser.bundled().pos, words), bio.to_tags(sentences, document.entities)
    return Prepared(document, list(map(Example, sentences, words, pos, tags, _meanings(words))))


def _meanings(words: list[list[str]]) -> list[tuple[tuple[int, abbreviations.Phrase], ...]]:
    defined = abbreviations.definitions(words)
    found: list[dict[int, abbreviations.Phrase]] = [{} for _ in words]
    for short, place in abbreviations.occurrences(words, defined):
        sentence, first, stop = defined[short]
        for token in range(place.first, place.stop):
            found[place.sentence].setdefault(token, tuple(words[sentence][first:stop]))
    return [tuple(sentence.items()) for sentence in found]


def examples_of(documents: Iterable[Prepared]) -> list[Example]:
    return [example for document in documents for example in document.examples]
