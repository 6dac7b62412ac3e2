"""JSON files: JSON Lines, a document a line, and plain JSON. Ours holds all that a corpus says."""

import json
import re
from collections.abc import Iterator
from typing import Any

from preprocessing import files
from preprocessing.document import Document, Entity, Relation
from preprocessing.errors import InputError
from preprocessing.formats import json_records
from preprocessing.ledger import Ledger

_SPACE = re.compile(r"\s*")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_LIST_OF_RECORDS = re.compile(r"\[\s*[\[{]")
_UNSAFE = re.compile(r"[\x7f-\x9f\u2028\u2029]")  # These end a line, or steer a terminal.


def read_lines(file: files.File, ledger: Ledger) -> Iterator[Document]:
    for number, line in files.read_lines(file, ledger):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = (
                f"bad JSON: {getattr(error, 'msg', error)}; each line must be one whole document"
            )
            raise InputError.at(file, number, cause) from None
        name = f"{files.stem(file)}-{number}"
        yield from json_records.documents(record, name, file, number, ledger)


def read_whole(file: files.File, ledger: Ledger) -> Iterator[Document]:
    """One record, a list of records, or several of these in a row."""
    for count, (line, record) in enumerate(_records(file), 1):
        yield from json_records.documents(record, f"{files.stem(file)}-{count}", file, line, ledger)


def _records(file: files.File) -> Iterator[tuple[int, Any]]:
    """Each record with its first line. A list's items are decoded in turn, to know their lines."""
    text, decoder = files.read_text(file), json.JSONDecoder()
    at, line, counted, in_list = 0, 1, 0, False
    while (at := _skip(_BETWEEN_ITEMS if in_list else _SPACE, text, at)) < len(text):
        line += text.count("\n", counted, at)
        counted = at
        if text[at] == "]" if in_list else _LIST_OF_RECORDS.match(text, at):
            at, in_list = at + 1, not in_list
            continue
        try:
            record, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            cause = f"bad JSON: {getattr(error, 'msg', error)}"
            raise InputError.at(file, getattr(error, "lineno", line), cause) from None
        yield line, record
    if in_list:
        raise InputError.at(file, line, "bad JSON: the list is cut off")


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


def _fields(item: Entity | Relation) -> dict[str, Any]:
    return {name: value for name, value in item._asdict().items() if value is not None}


def render_record(document: Document) -> str:
    record: dict[str, Any] = {
        "id": document.id,
        "text": document.text,
        "entities": [_fields(e) | {"text": document.mention(e)} for e in document.entities],
        "relations": [_fields(relation) for relation in document.relations],
    }
    optional = {
        "equivalences": document.equivalences,
        "sentences": document.sentences,
        "token_spans": document.tokens,
    }
    record |= {name: value for name, value in optional.items() if value}
    text = json.dumps(record, ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def render_line(document: Document) -> str:
    return render_record(document) + "\n"
