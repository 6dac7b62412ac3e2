"""Writing documents in any format, with a count of what the format cannot hold."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from preprocessing import files, outputs, pipes
from preprocessing.document import Document
from preprocessing.errors import InputError
from preprocessing.formats import display
from preprocessing.formats.registry import READERS, WRITERS, Writer
from preprocessing.ledger import Ledger
from preprocessing.messages import printable

_LONGEST_FILE_NAME = 200  # Bytes.
# A file that ends so must hold that format. Any may be written to a .txt.
FORMAT_ENDINGS = {ending for writer in WRITERS.values() for ending in writer.endings}
FORMAT_ENDINGS |= {ending for reader in READERS.values() for ending in reader.endings}


def choose_format(name: str | None, out: Path | None, default: str | None = None) -> str:
    """The format to write: the one that is named, or that `out`'s ending picks, or the default."""
    if name not in (None, *WRITERS):
        raise InputError(f"{name}: no such format; we write {', '.join(WRITERS)}")
    ending = files.suffix(out) if out and not out.is_dir() else ""
    suited = [form for form, writer in WRITERS.items() if ending in writer.endings]
    if name == "bioc" and ending == ".json":
        return "bioc-json"
    if not (name := name or next(iter(suited), default)):
        raise InputError("name a format with --to, or give --out an ending such as .jsonl")
    if ending in FORMAT_ENDINGS - {".txt"} and name not in suited:
        raise InputError(f"{out}: {ending} is not an ending of {name}; change --out or --to")
    return name


def check_output(name: str, out: Path | None) -> None:
    """Refuse an output that does not suit the format, or whose file it may not replace."""
    folder = WRITERS[name].folder
    if folder and (out is None or pipes.is_stream(out) or files.compression(out)):
        raise InputError(f"{name} keeps each document in files of its own: give --out FOLDER")
    if out is None:
        return
    if not folder and files.suffix(out) == ".zip":
        raise InputError(f"{out}: {name} is one file; to compress it, end its name in .gz")
    outputs.check_writable(out)
    if not folder:
        outputs.check_kind(out, outputs.PAGE if name == "html" else outputs.DOCUMENTS)


def write(
    documents: Iterable[Document],
    name: str,
    out: Path | None,
    ledger: Ledger | None = None,
    force: bool = False,
) -> None:
    """Write to a file, a folder, a zip or, without `out`, standard output.

    `force` lets it change files in a folder, and replace a file although some input failed.
    """
    ledger = ledger or Ledger()
    check_output(name, out)
    writer = WRITERS[name]
    at_terminal = out is None and sys.stdout.isatty()
    coloured = at_terminal and name == "text" and not os.getenv("NO_COLOR")
    if coloured:
        writer = replace(writer, render=display.coloured)
    rendered = unless_failed(_rendered(documents, name, writer, ledger), out, ledger, force)
    if out and writer.folder:
        taken: set[str] = set()
        with outputs.folder(out, force) as folder:
            for document, texts in rendered:
                base = _file_name(document.id, taken)
                for ending, text in texts.items():
                    folder.add(base + ending, text.encode())
        return
    first = list(islice(rendered, 1))  # Input that is refused gets no heading written for it.
    with outputs.stream(out) as stream:
        stream.write(writer.head.encode())
        for number, (_, text) in enumerate(chain(first, rendered)):
            shown = printable(text) if at_terminal and not coloured else text
            stream.write((writer.between + shown if number else shown).encode())
        stream.write(writer.tail.encode())


def unless_failed(
    results: Iterable[Any], out: Path | None, ledger: Ledger, force: bool = False
) -> Iterator[Any]:
    """Pass results on. If some input failed, raise at the end where writing would lose data."""
    count = 0
    for result in results:
        count += 1
        yield result
    if ledger.failures and not count:
        raise ledger.failure("nothing was written")
    if ledger.failures and not force and out and out.is_file() and out.stat().st_size:
        raise ledger.failure(f"{out} was left as it was, and --force would replace it")


def _rendered(
    documents: Iterable[Document], name: str, writer: Writer, ledger: Ledger
) -> Iterator[tuple[Document, Any]]:
    for document in documents:
        try:
            text = writer.render(document)
        except InputError as error:
            ledger.fail(error)
            continue
        changed = len(document.entities) - len(writer.held(document)) if document.entities else 0
        ledger.note(f"Entities that {name} cannot hold as they are", document.id, changed)
        confidences = [entity.confidence for entity in document.entities]
        confidences += [relation.confidence for relation in document.relations]
        present = {
            "relations": len(document.relations),
            "equivalences": len(document.equivalences),
            "confidences": len(confidences) - confidences.count(None),
        }
        for what in writer.lacks:
            ledger.note(f"{what.capitalize()} that {name} cannot hold", count=present[what])
        yield document, text


def _file_name(name: str, taken: set[str]) -> str:
    """A name that stays inside the folder, and that no earlier document has in any case."""
    safe = re.sub(r"^\.|[^\w.+ -]", "_", name).encode()[:_LONGEST_FILE_NAME]
    base = unique = safe.decode(errors="ignore") or "_"
    while unique.lower() in taken:
        unique = f"{base}-{len(taken) + 1}" if unique == base else f"{unique}_"
    taken.add(unique.lower())
    return unique
