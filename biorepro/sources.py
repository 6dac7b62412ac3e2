"""What the API takes in place of documents: plain strings, and the paths of corpora."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from preprocessing.document import Document
from preprocessing.formats import reading
from preprocessing.ledger import Ledger

Place = str | PathLike[str]
Corpus = Place | Document | Iterable[Document]


@dataclass(frozen=True)
class Reading:
    """How to read a corpus: `form` overrides its files' endings."""

    form: str | None = None
    skip_mismatches: bool = False

    def ledger(self, go_on: bool = False) -> Ledger:
        return Ledger("skip" if self.skip_mismatches else "refuse", go_on)

    def documents(self, corpus: Corpus) -> list[Document]:
        """A corpus's documents, from its path if they are not given."""
        if isinstance(corpus, Document):
            return [corpus]
        if not isinstance(corpus, str | PathLike):
            return list(corpus)
        with self.ledger() as ledger:
            return list(reading.read(Path(corpus), ledger, self.form))


def name_of(corpus: Corpus | None, otherwise: str) -> str:
    """What a message calls a corpus."""
    return str(corpus) if isinstance(corpus, str | PathLike) else otherwise


def as_documents(texts: Iterable[str | Document]) -> Iterator[Document]:
    """A string becomes a document whose id is its place, counted from 1."""
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str | Document):
            raise TypeError(f"item {number} is a {type(text).__name__}, not a str or a Document")
        yield Document(str(number), text) if isinstance(text, str) else text
