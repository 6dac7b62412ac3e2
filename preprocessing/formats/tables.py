"""Tables of texts, a document a row: CSV or TSV with a header, and `ID TAB text` without one."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from preprocessing import files
from preprocessing.document import Document
from preprocessing.errors import InputError
from preprocessing.formats import fields
from preprocessing.ledger import Ledger

_ROWS_ABOVE_A_HEADER = 10
_LONGEST_COLUMN_NAME = 60
# A whole cell as a spreadsheet quotes it. With tabs, the csv module would also take a plain text
# that merely begins with a quotation for one.
_CELL = re.compile(r'\t(?:"([^"]*(?:""[^"]*)*)"(?![^\t])|([^\t]*))')
_OPEN_CELL = re.compile(r'(?<![^\t])"[^"\t]*(?:""[^"\t]*)*\Z')
_CLOSING = re.compile(r'[^"]*(?:""[^"]*)*"')

Row = tuple[int, list[str]]


class Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter != "\t":
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    if '"' not in line:
        return line.split("\t")
    matches = _CELL.finditer(f"\t{line}")
    return [m[2] if m[1] is None else m[1].replace('""', '"') for m in matches]


def find_header(lines: Sequence[str], delimiters: str) -> Header | None:
    """The first of a file's top lines that names a column of text."""
    for number, line in enumerate(lines[:_ROWS_ABOVE_A_HEADER], 1):
        for delimiter in sorted(delimiters, key=line.count, reverse=True):
            names = [name.strip() for name in _cells(line, delimiter)]
            short = all(len(name) <= _LONGEST_COLUMN_NAME for name in names)
            if short and fields.text_fields(names) and not any(map(str.isdecimal, names)):
                return Header(number, delimiter, names)
    return None


def read_csv(file: files.File, ledger: Ledger) -> Iterator[Document]:
    header = find_header(files.head_lines(file), ",;\t")
    if header is None:
        cause = "found no header with a column named title, abstract or text; add one"
        raise InputError.at(file, 1, cause)
    return _documents(file, header, ledger)


def read_tsv(file: files.File, ledger: Ledger) -> Iterator[Document]:
    lines = files.head_lines(file)
    header = find_header(lines, "\t")
    # Without a header, "Title" or "Abstract" could be the whole text of a row.
    if header and not any("\t" in line.strip() for line in lines[: header.line - 1]):
        return _documents(file, header, ledger)
    _check_ids_and_texts(file, [_cells(line.rstrip(), "\t") for line in lines if "\t" in line])
    return _ids_and_texts(file, ledger)


def _rows(file: files.File, header: Header) -> Iterator[Row]:
    """The rows under the header, each with the number of its first line."""
    lines = (numbered for numbered in files.read_lines(file) if numbered[0] > header.line)
    if header.delimiter == "\t":
        yield from _tabbed_rows(file, lines)
        return
    csv.field_size_limit(max(csv.field_size_limit(), files.MAX_LINE_BYTES))
    reader = csv.reader(
        (f"{line}\n" for _, line in lines),
        delimiter=header.delimiter,
        skipinitialspace=True,
        strict=True,
    )
    number = header.line + 1
    try:
        for cells in reader:
            yield number, cells
            number = header.line + reader.line_num + 1
    except csv.Error as error:
        cause = f"a cell's quotes do not pair up ({error}); double each quote inside a cell"
        raise InputError.at(file, number, cause) from None


def _tabbed_rows(file: files.File, lines: Iterator[tuple[int, str]]) -> Iterator[Row]:
    """A quoted cell may go on over several lines."""
    for number, line in lines:
        parts, rest = [line], line
        while '"' in rest and _OPEN_CELL.search(rest):
            for _, following in lines:
                parts.append(following)
                if (closing := _CLOSING.match(following)) and following[closing.end() :][:1] != '"':
                    rest = following[closing.end() :]
                    break
            else:
                raise InputError.at(file, number, "a cell opens with a quote that never closes")
        yield number, _cells("\n".join(parts), "\t")


def _documents(file: files.File, header: Header, ledger: Ledger) -> Iterator[Document]:
    names = header.names
    if {"start", "end"} <= set(map(fields.plain, names)):
        cause = "this table lists annotations, not documents; give the documents, as jsonl or brat"
        raise InputError.at(file, header.line, cause)
    texts = [names.index(name) for name in fields.text_fields(names)]
    ids = [names.index(name) for name in filter(None, [fields.id_field(names)])]
    above = sum(bool(line.strip(" ,;\t")) for line in files.head_lines(file)[: header.line - 1])
    ledger.note("Skipped rows above a header", file.name, above)
    for column, name in enumerate(names):
        ledger.note("Skipped columns", name, bool(name) and column not in texts + ids)
    width = max(column for column, name in enumerate(names, 1) if name)
    count = 0
    for number, cells in _rows(file, header):
        if not "".join(cells).strip():
            continue
        if len(cells) <= max(texts + ids) or "".join(cells[width:]).strip():
            cause = (
                f"has {len(cells)} cells, but the header has {width}; "
                "put quotes round a cell that holds the delimiter or a line break"
            )
            raise InputError.at(file, number, cause)
        if [cell.strip() for cell in cells] == names:
            ledger.note("Skipped repeats of a header", f"{file.name}, line {number}")
            continue
        count += 1
        name = "".join(cells[column].strip() for column in ids) or f"{files.stem(file)}-{count}"
        if text := "\n".join(filter(None, (cells[column].strip() for column in texts))):
            yield Document(name, text)
        else:
            ledger.note("Skipped rows without text", f"{file.name}, line {number}")


def _check_ids_and_texts(file: files.File, rows: Sequence[list[str]]) -> None:
    """Refuse other tables, such as tokens with numbers for tags, or sentences with labels."""

    def most(marks: Iterable[object]) -> bool:
        return sum(map(bool, marks)) > len(rows) / 2

    texts = [" ".join(row[1:]) for row in rows]
    single_words = all(len(cell.split()) <= 1 for row in rows for cell in row[1:])
    if most(text and not any(map(str.isalpha, text)) for text in texts):
        found = "numbers where the text should be"
    elif most(
        len(row[0].split()) > max(3, len(text.split()))
        for row, text in zip(rows, texts, strict=True)
    ):
        found = "text where the id should be"
    elif single_words and (
        "O" in texts or len(set(texts)) < len(texts) / 2 or most(r[3:] for r in rows)
    ):
        found = "columns of single words, whose last is not a tag"
    elif (
        len(rows) > 1
        and all(map(str.isidentifier, rows[0]))
        and most(r[0].isdecimal() for r in rows)
    ):
        found = f"a header that names no column of text: {', '.join(rows[0])}"
    else:
        return
    raise InputError(
        f"{file}: found {found}. A .tsv is read as `ID TAB text`; as a table whose header has "
        "title, abstract or text; or as tokens with tags such as O and B-Disease"
    )


def _ids_and_texts(file: files.File, ledger: Ledger) -> Iterator[Document]:
    for number, line in files.read_lines(file, ledger):
        if not line.strip():
            continue
        name, *texts = _cells(line, "\t")
        if not texts:
            cause = "expected an id, a tab and the text, with no line break in it"
            raise InputError.at(file, number, cause)
        text = "\t".join(texts).rstrip("\t")
        ledger.note(
            "Rows without text, read as empty documents", f"{file.name}, line {number}", not text
        )
        yield Document(name.strip() or f"{files.stem(file)}-{number}", text)
