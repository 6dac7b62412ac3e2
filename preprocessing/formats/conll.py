"""CoNLL columns: a token a line, its tag last, and a blank line after each sentence."""

import re
from collections.abc import Iterator

from preprocessing import bio, files
from preprocessing.document import Document, Entity, Span
from preprocessing.errors import InputError
from preprocessing.tokens import sentence_tokens

TAG = re.compile(r"O|[BIESLU](?:-\S+)?")
DOCSTART = "-DOCSTART-"
_UNTYPED = "Entity"

Rows = list[tuple[str, str]]


def read(file: files.File) -> Iterator[Document]:
    """The text is the tokens with spaces, a sentence a line. `-DOCSTART-` opens a document."""
    name, count = files.stem(file), 0
    sentences: list[Rows] = []
    for block in files.read_blocks(file):
        rows: Rows = []
        for number, line in block:
            columns = line.split()
            if columns[0] == DOCSTART:
                if sentences or rows:
                    count += 1
                    yield _document(f"{name}-{count}", [*sentences, rows])
                sentences, rows = [], []
            elif len(columns) > 1 and TAG.fullmatch(tag := columns[-1]):
                rows.append((columns[0], tag if tag == "O" or "-" in tag else f"{tag}-{_UNTYPED}"))
            elif not (line.startswith("#") and not rows):
                cause = "expected a token, and last on the line a tag such as O or B-Disease"
                raise InputError.at(file, number, cause)
        if rows:
            sentences.append(rows)
    if sentences:
        yield _document(f"{name}-{count + 1}" if count else name, sentences)


def _document(name: str, sentences: list[Rows]) -> Document:
    sentences = [rows for rows in sentences if rows]
    tokens: list[list[Span]] = []
    start = 0
    for rows in sentences:
        tokens.append([])
        for word, _ in rows:
            tokens[-1].append((start, start + len(word)))
            start += len(word) + 1
    text = "".join(" ".join(word for word, _ in rows) + "\n" for rows in sentences)
    entities = bio.to_entities(tokens, ([tag for _, tag in rows] for rows in sentences))
    return Document(name, text, entities, sentences=tuple((t[0][0], t[-1][1]) for t in tokens))


def held(document: Document) -> list[Entity]:
    return bio.expressible(sentence_tokens(document), document.entities)


def render(document: Document) -> str:
    sentences = sentence_tokens(document)
    lines = [f"{DOCSTART}\tO\n\n"]
    for tokens, tags in zip(sentences, bio.to_tags(sentences, document.entities), strict=True):
        for (start, end), tag in zip(tokens, tags, strict=True):
            lines.append(f"{document.text[start:end]}\t{tag}\n")
        lines.append("\n")
    return "".join(lines)
