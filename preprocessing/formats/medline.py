"""MEDLINE's tagged text, which PubMed saves as .nbib or .txt: `PMID- 123`, `TI  - A title`."""

import re
from collections import defaultdict
from collections.abc import Iterator

from preprocessing import files
from preprocessing.document import Document
from preprocessing.errors import InputError
from preprocessing.ledger import Ledger

START = re.compile(r"\s*PMID\s*- *\d+\s*[\r\n]+[A-Z]{2,4} *- ")
_FIELD = re.compile(r"([A-Z]{2,4}) {0,2}-(?: (.*))?")
_TITLES = ("TI", "TT", "BTI")
_ABSTRACTS = ("AB", "OAB")


def read(file: files.File, ledger: Ledger) -> Iterator[Document]:
    """A document a record: its title and its abstract, each on a line."""
    fields: dict[str, list[list[str]]] = defaultdict(list)
    open_field: list[str] = []
    for number, line in files.read_lines(file):
        field = _FIELD.fullmatch(line.rstrip())
        if field and (fields or field[1] == "PMID"):
            if field[1] == "PMID" and fields:
                yield _document(fields, ledger)
                fields = defaultdict(list)
            open_field = [field[2] or ""]
            fields[field[1]].append(open_field)
        elif line[:1].isspace() and fields:
            open_field.append(line)
        elif line.strip():
            cause = "expected a field such as `TI  - A title`, in a record that begins `PMID- `"
            raise InputError.at(file, number, cause)
    if fields:
        yield _document(fields, ledger)


def _document(fields: dict[str, list[list[str]]], ledger: Ledger) -> Document:
    def take(*names: str) -> str:
        lines = next((fields[name].pop(0) for name in names if fields.get(name)), [])
        return " ".join(" ".join(lines).split())

    name, title, abstract = take("PMID"), take(*_TITLES), take(*_ABSTRACTS)
    for field, values in fields.items():
        ledger.note("Skipped fields", field, len(values))
    return Document(name, "\n".join(filter(None, (title, abstract))))
