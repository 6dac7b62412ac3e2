"""i2b2 2010: a tokenised note, a sentence a line, and its concepts in a .con file.

The notes are confidential, so no message here quotes one.
"""

import re

from preprocessing import files
from preprocessing.document import Document, Entity, Span, span_fault, squeeze
from preprocessing.errors import InputError
from preprocessing.formats.tokenised import tokens_to_write, word_to_write
from preprocessing.ledger import Ledger
from preprocessing.tokens import given_tokens

_CONCEPT = re.compile(
    r'c="(.*)"\s+(\d{1,9}):(\d{1,9})\s+(\d{1,9}):(\d{1,9})\s*\|\|\s*t="([^"\s]+)"(?:\|\|.*)?'
)


def read(note: files.File, concepts: files.File, ledger: Ledger) -> Document:
    """Lines count from 1 and tokens from 0, and a concept includes its last token."""
    text = "".join(f"{line}\n" for _, line in files.read_lines(note))
    tokens = list(given_tokens(text))

    entities: list[Entity] = []
    for number, line in files.read_lines(concepts):
        if not line.strip():
            continue
        if not (match := _CONCEPT.fullmatch(line.strip())):
            raise InputError.at(concepts, number, 'expected `c="text" 1:0 1:2||t="type"`')
        first_line, first, last_line, last = map(int, match.group(2, 3, 4, 5))
        ends = ((first_line, first), (last_line, last))
        if not all(1 <= row <= len(tokens) and n < len(tokens[row - 1]) for row, n in ends):
            ledger.keeps_mismatch(InputError.at(concepts, number, f"{note.name} has no such token"))
            continue
        span = (tokens[first_line - 1][first][0], tokens[last_line - 1][last][1])
        covered = text[slice(*span)].lower()
        if span_fault(covered, ((0, len(covered)),), match[1].lower()):
            cause = f"the concept's text is not what {note.name} has at those tokens"
            if not ledger.keeps_mismatch(InputError.at(concepts, number, cause)):
                continue
        entities.append(Entity(f"T{len(entities) + 1}", match[6], (span,)))
    sentences = tuple((row[0][0], row[-1][1]) for row in tokens if row)
    own = tuple(span for row in tokens for span in row)
    return Document(files.stem(note), text, tuple(entities), sentences=sentences, tokens=own)


def _places(sentences: list[list[Span]]) -> tuple[dict[int, str], dict[int, str]]:
    """`line:token` by the offset at which a token starts, and by that at which it ends."""
    places = [
        (span, f"{line}:{n}")
        for line, tokens in enumerate(sentences, 1)
        for n, span in enumerate(tokens)
    ]
    return {start: at for (start, _), at in places}, {end: at for (_, end), at in places}


def held(document: Document) -> list[Entity]:
    starts, ends = _places(tokens_to_write(document))
    return [
        e for e in document.entities if len(e.spans) == 1 and e.start in starts and e.end in ends
    ]


def render(document: Document) -> dict[str, str]:
    sentences = tokens_to_write(document)
    starts, ends = _places(sentences)
    words = [[squeeze(word_to_write(document, span)) for span in tokens] for tokens in sentences]
    lines = [" ".join(row) for row in words]
    concepts = []
    for e in held(document):
        (top, first), (bottom, last) = (
            map(int, at.split(":")) for at in (starts[e.start], ends[e.end])
        )
        covered = [word for row in words[top - 1 : bottom] for word in row]
        mention = " ".join(covered[first : len(covered) - len(words[bottom - 1]) + last + 1])
        concepts.append(f'c="{mention.lower()}" {starts[e.start]} {ends[e.end]}||t="{e.type}"\n')
    return {".txt": "".join(f"{line}\n" for line in lines), ".con": "".join(concepts)}
