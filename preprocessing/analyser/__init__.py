"""A stand-in for GDep, trained on GDep's output: stems, POS, chunks, entities, heads and labels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from preprocessing import assets
from preprocessing.analyser import features
from preprocessing.analyser.parser import Parser
from preprocessing.analyser.stems import Stemmer
from preprocessing.analyser.taggers import Tagger
from preprocessing.document import Document, Sentence, Span, Token
from preprocessing.tokens import gdep_tokens, sentence_tokens, words_at

FILES = {
    "pos": "pos.crfsuite.xz",
    "chunks": "chunks.crfsuite.xz",
    "entities": "entities.crfsuite.xz",
    "stems": "stems.json.xz",
    "parser": "parser.crfsuite.xz",
}


class Analyser:
    """Each part is loaded when it is first used, so tagging never pays for the parser."""

    def __init__(self, folder: Path = assets.FOLDER) -> None:
        self._folder = folder

    @cached_property
    def _pos(self) -> Tagger:
        return Tagger(self._folder / FILES["pos"])

    @cached_property
    def _chunks(self) -> Tagger:
        return Tagger(self._folder / FILES["chunks"])

    @cached_property
    def _entities(self) -> Tagger:
        return Tagger(self._folder / FILES["entities"])

    @cached_property
    def _stemmer(self) -> Stemmer:
        return Stemmer(self._folder / FILES["stems"])

    @cached_property
    def _parser(self) -> Parser:
        return Parser(self._folder / FILES["parser"])

    def pos(self, words: Sequence[str]) -> list[str]:
        """Penn Treebank tags for one sentence."""
        return self._pos(features.for_pos(features.describe(words)))

    def tag(self, text: str, tokens: Sequence[Span]) -> Sentence:
        """Everything but heads and labels, for one sentence's tokens."""
        words = words_at(text, tokens)
        described = features.describe(words)
        spelled = features.for_pos(described)
        tags = self._pos(spelled)
        chunks = self._chunks(features.for_chunks(described, tags))
        entities = self._entities(features.for_entities(spelled, tags, chunks))
        stem = self._stemmer.stem
        return tuple(
            Token(*span, word, stem(word, tag), chunk, tag, entity)
            for span, word, chunk, tag, entity in zip(
                tokens, words, chunks, tags, entities, strict=True
            )
        )

    def parse(self, text: str, tokens: Sequence[Span]) -> Sentence:
        return self._parser(self.tag(text, tokens))

    def analyse(self, document: Document) -> Document:
        """The document with a parse of its raw text."""
        sentences = sentence_tokens(document, gdep_tokens)
        return replace(document, parse=tuple(self.parse(document.text, s) for s in sentences))


@cache
def bundled() -> Analyser:
    return Analyser()
