"""Documents that come as tokens with tags, and the tokens with which any document is written."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from preprocessing import bio
from preprocessing.document import Document, Span, one_line, squeeze
from preprocessing.sentences import sentences_of
from preprocessing.tokens import sentence_tokens

# IOB1, IOB2, BIOES or BILOU. BioBERT's scripts give `O` a type too.
TAG = re.compile(r"[OBIESLU](?:-\S[^\t]*)?")
UNTYPED = "Entity"

TaggedSentence = Sequence[tuple[str, str]]


def _typed(tag: str) -> str:
    if tag[0] == "O":
        return "O"
    return "_".join(tag.split()) if "-" in tag else f"{tag}-{UNTYPED}"


def document(name: str, sentences: Iterable[TaggedSentence]) -> Document:
    """Make a document of (token, tag) pairs. Its text is the spaced tokens, a sentence a line."""
    lines, tokens, tags, start = [], [], [], 0
    for sentence in filter(None, sentences):
        spans = []
        for word, _ in sentence:
            spans.append((start, start + len(word)))
            start += len(word) + 1
        lines.append(" ".join(word for word, _ in sentence) + "\n")
        tokens.append(spans)
        tags.append([_typed(tag) for _, tag in sentence])
    return Document(
        name,
        "".join(lines),
        bio.to_entities(tokens, tags),
        sentences=tuple((spans[0][0], spans[-1][1]) for spans in tokens),
        tokens=tuple(span for spans in tokens for span in spans),
    )


def tokens_to_write(document: Document) -> list[list[Span]]:
    """Each sentence's tokens: the document's own where it has them, and otherwise ours."""
    if not document.tokens:
        return sentence_tokens(document)
    starts = [start for start, _ in document.tokens]
    cuts = [0, *(bisect_left(starts, start) for start, _ in sentences_of(document)[1:])]
    sentences = (document.tokens[a:b] for a, b in zip(cuts, [*cuts[1:], None], strict=True))
    return [list(tokens) for tokens in sentences if tokens]


def word_to_write(document: Document, token: Span) -> str:
    """A token on one line. Only a document's own tokens have spaces in them."""
    word = document.text[slice(*token)]
    return one_line(word) if document.tokens else squeeze(word)
