"""CoNLL columns: a token a line, its tag last, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from preprocessing import bio, files
from preprocessing.document import Document, Entity
from preprocessing.errors import InputError
from preprocessing.formats import tokenised
from preprocessing.formats.tokenised import TAG
from preprocessing.ledger import Ledger

DOCSTART = "-DOCSTART-"
_NEW_DOCUMENT = re.compile(
    r"#\s*(?:newdoc(?:[ _]id)?|doc(?:ument)?[ _]?id|pmid)\s*(?:[=:]\s*(.*))?|###\s*([^\s#]+)",
    re.IGNORECASE,
)
_NAMED_COMMENT = re.compile(r"#\s*[\w. ]+[=:]")
_HEADER_TAG = re.compile(r"(?:ner|ne|bio|iob)?[ _-]?(?:tags?|labels?)?", re.IGNORECASE)
_MOST_WORDS_IN_A_TOKEN = 6


class _Columns(NamedTuple):
    """How many columns a file's lines have, and which of them is the token."""

    number: int
    token: int


def _split(line: str) -> list[str]:
    """A line with tabs splits on tabs, so its token may hold spaces."""
    if "\t" in line.rstrip():
        return [cell.strip(" ") for cell in line.rstrip().split("\t")]
    return [cell for cell in line.strip().split(" ") if cell]


def _is_tagged(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and bool(TAG.fullmatch(cells[-1]))


def _is_comment(line: str) -> bool:
    """`#` can be a token too."""
    if not line.startswith("#"):
        return False
    return not _is_tagged(_split(line)) or ("\t" not in line and bool(_NAMED_COMMENT.match(line)))


def _sample(lines: Sequence[str]) -> list[list[list[str]]]:
    """The sentences of a file's first lines, as rows of cells."""
    blocks = (block for filled, block in groupby(lines, lambda line: bool(line.strip())) if filled)
    sentences = (
        [_split(line) for line in block if not _is_comment(line) and DOCSTART not in line]
        for block in blocks
    )
    return [rows for rows in sentences if rows]


def fits(lines: Sequence[str]) -> bool:
    """Whether a file's first lines are CoNLL, and not prose whose lines end in "L-dopa" or "B"."""
    rows = [row for sentence in _sample(lines) for row in sentence]
    if not rows:
        return any(line.startswith(DOCSTART) for line in lines)
    [(usual, _)] = Counter(map(len, rows)).most_common(1)
    tags = [
        row[-1]
        for row in rows
        if _is_tagged(row)
        and len(row) == usual
        and all(len(cell.split()) <= _MOST_WORDS_IN_A_TOKEN for cell in row)
    ]
    if len(tags) < 0.7 * len(rows):
        return False
    if any("\t" in line.strip() or line.startswith(DOCSTART) for line in lines):
        return True
    outside = sum(tag[0] == "O" for tag in tags)
    typed = any(tag[:2] in ("B-", "I-", "S-", "U-") for tag in tags)
    continued = any(a[0] == "B" and b == f"I{a[1:]}" for a, b in zip(tags, tags[1:], strict=False))
    return continued or (outside > 0 and typed) or outside > max(1, len(tags) / 2)


def _columns(lines: Sequence[str]) -> _Columns:
    """The token comes second where the first column counts the tokens, or names their sentence."""
    sentences = [[row for row in rows if _is_tagged(row)] for rows in _sample(lines)]
    widths = Counter(len(row) for rows in sentences for row in rows)
    number = max(sorted(widths), key=widths.__getitem__, default=2)
    neighbours = [(a[0], b[0]) for rows in sentences for a, b in zip(rows, rows[1:], strict=False)]
    in_step = sum(
        a == b or (a.isdecimal() and b.isdecimal() and int(b) == int(a) + 1) for a, b in neighbours
    )
    return _Columns(number, 1 if number > 2 and in_step > len(neighbours) / 2 else 0)


def _token(line: str, cells: Sequence[str], columns: _Columns) -> str:
    """Without tabs, a token with spaces in it shows as a line with more cells than the others."""
    extra = 0 if "\t" in line.rstrip() else max(len(cells) - columns.number, 0)
    return " ".join(cells[columns.token : columns.token + 1 + extra]).strip()


def read(file: files.File, ledger: Ledger) -> Iterator[Document]:
    """`-DOCSTART-` opens a document, and so does a comment such as `# doc_id = 7`."""
    columns = _columns(files.head_lines(file))
    other_columns = columns.number - columns.token - 2
    ledger.note("Skipped CoNLL columns besides the token and the last", file.name, other_columns)
    name, count = "", 0
    sentences: list[list[tuple[str, str]]] = [[]]
    for number, line in files.read_lines(file):
        cells = _split(line)
        comment = _is_comment(line)
        opening = _NEW_DOCUMENT.fullmatch(line.strip()) if comment else None
        if not line.strip():
            sentences.append([])
        elif opening or DOCSTART in cells[:2]:
            if any(sentences):
                count += 1
                yield tokenised.document(name or f"{files.stem(file)}-{count}", sentences)
                name, sentences = "", [[]]
            if opening:
                name = opening[1] or opening[2] or name
        elif comment:
            ledger.note("Skipped comments", file.name)
        elif _is_tagged(cells) and len(cells) > columns.token + 1:
            if token := _token(line, cells, columns):
                sentences[-1].append((token, cells[-1]))
            else:
                ledger.note("Skipped blank tokens", f"{file.name}, line {number}")
        elif number == 1 and len(cells) > 1 and _HEADER_TAG.fullmatch(cells[-1]):
            ledger.note("Skipped header lines", file.name)
        else:
            cause = "expected a token, and last on the line a tag such as O or B-Disease"
            if cells[-1].isdecimal():
                cause += "; write each tag's name in place of its number"
            raise InputError.at(file, number, cause)
    if any(sentences):
        numbered = f"{files.stem(file)}-{count + 1}" if count else files.stem(file)
        yield tokenised.document(name or numbered, sentences)


def held(document: Document) -> list[Entity]:
    return bio.expressible(tokenised.tokens_to_write(document), document.entities)


def render(document: Document) -> str:
    sentences = tokenised.tokens_to_write(document)
    lines = [f"{DOCSTART}\tO\n\n"]
    for tokens, tags in zip(sentences, bio.to_tags(sentences, document.entities), strict=True):
        for token, tag in zip(tokens, tags, strict=True):
            lines.append(f"{tokenised.word_to_write(document, token)}\t{tag}\n")
        lines.append("\n")
    return "".join(lines)
