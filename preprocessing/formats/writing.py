"""Writing documents in any format, with a count of what the format cannot hold."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from preprocessing import files
from preprocessing.document import Document, Entity
from preprocessing.errors import InputError
from preprocessing.formats import conll, ddi, display, i2b2, jsonl, pubtator, standoff


def _all(document: Document) -> Sequence[Entity]:
    return document.entities


@dataclass(frozen=True)
class Format:
    """`render` gives text for one shared file, or a document's own files by their endings."""

    render: Callable[[Document], str] | Callable[[Document], dict[str, str]]
    folder: bool
    held: Callable[[Document], Sequence[Entity]] = _all
    relations: bool = True
    head: str = ""


FORMATS = {
    "jsonl": Format(jsonl.render, folder=False),
    "brat": Format(standoff.render_brat, folder=True),
    "standoff": Format(standoff.render, folder=True),
    "ddi": Format(ddi.render, folder=True),
    "pubtator": Format(pubtator.render, folder=False, held=pubtator.held, relations=False),
    "conll": Format(conll.render, folder=False, held=conll.held, relations=False),
    "i2b2": Format(i2b2.render, folder=True, held=i2b2.held, relations=False),
    "html": Format(display.html, folder=False, head=display.HTML_HEAD),
    "text": Format(display.text, folder=False),
}


@contextmanager
def output(path: Path | None) -> Iterator[IO[bytes]]:
    """A file, written atomically, or standard output."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with files.writing(path) as stream:
            yield stream


def write(documents: Iterable[Document], name: str, out: Path | None) -> Counter[str]:
    """Returns how many `entities` and `relations` were changed or left out."""
    form = FORMATS[name]
    if form.folder and out is None:
        raise InputError(f"{name} keeps each document in files of its own: give --out FOLDER")
    coloured = name == "text" and out is None and sys.stdout.isatty() and not os.getenv("NO_COLOR")
    render = display.coloured if coloured else form.render
    lost: Counter[str] = Counter()
    taken: set[str] = set()
    with output(None if form.folder else out) as stream:
        stream.write(form.head.encode())
        for document in documents:
            lost["entities"] += len(document.entities) - len(form.held(document))
            lost["relations"] += 0 if form.relations else len(document.relations)
            rendered = render(document)
            if isinstance(rendered, str):
                stream.write(rendered.encode())
            elif out is not None:
                base = _file_name(document.id, taken)
                for ending, text in rendered.items():
                    files.write(out / (base + ending), text)
    return +lost


def _file_name(name: str, taken: set[str]) -> str:
    """A name that stays inside the folder, and that no earlier document has in any case."""
    base = unique = re.sub(r"^\.|[^\w.+ -]", "_", name)[:60] or "_"
    while unique.lower() in taken:
        unique = f"{base}-{len(taken) + 1}" if unique == base else f"{unique}_"
    taken.add(unique.lower())
    return unique
