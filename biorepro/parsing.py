"""Analysing a user's text as GDep would."""

from collections.abc import Iterable, Iterator

from preprocessing import analyser
from preprocessing.document import Document, check_length
from preprocessing.errors import InputError
from preprocessing.formats import gdep
from preprocessing.ledger import Ledger
from preprocessing.tokens import gdep_tokens, given_tokens, sentence_tokens


def parses(documents: Iterable[Document], pretokenized: bool, ledger: Ledger) -> Iterator[str]:
    """Each sentence in GDep's eight columns. `pretokenized` text has a sentence a line."""
    for document in documents:
        try:
            check_length(document)
        except InputError as error:
            ledger.fail(error)
            continue
        text = document.text
        sentences = given_tokens(text) if pretokenized else sentence_tokens(document, gdep_tokens)
        for tokens in filter(None, sentences):
            yield gdep.render([analyser.bundled().parse(text, tokens)])
