"""Every format, by the name that `--from` and `--to` take. To add one, list it here."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from preprocessing import files
from preprocessing.document import Document, Entity
from preprocessing.formats import (
    bioc,
    conll,
    ddi,
    display,
    i2b2,
    jats,
    jsonl,
    medline,
    pubmed,
    pubtator,
    spreadsheet,
    standoff,
    tables,
)
from preprocessing.ledger import Ledger


@dataclass(frozen=True)
class Reader:
    """`endings` are those that decide for this format. `roots` are its first XML elements."""

    read: Callable[[files.File, Ledger], Iterable[Document]]
    endings: tuple[str, ...] = ()
    roots: tuple[str, ...] = ()


def _read_prose(file: files.File, _: Ledger) -> list[Document]:
    return [Document(files.stem(file), files.read_text(file))]


_CONLL = (".conll", ".bio", ".iob", ".iob2", ".bioes")
READERS = {
    "text": Reader(_read_prose),
    "jsonl": Reader(jsonl.read_lines, (".jsonl", ".ndjson")),
    "json": Reader(jsonl.read_whole),
    "bioc": Reader(bioc.read_xml, (".bioc",), bioc.ROOTS),
    "pubtator": Reader(pubtator.read, (".pubtator",)),
    "conll": Reader(conll.read, _CONLL),
    "csv": Reader(tables.read_csv, (".csv",)),
    "tsv": Reader(tables.read_tsv),
    "medline": Reader(medline.read, (".nbib", ".medline")),
    "pubmed": Reader(pubmed.read, roots=pubmed.ROOTS),
    "jats": Reader(jats.read, (".nxml",), jats.ROOTS),
    "ddi": Reader(ddi.read, roots=ddi.ROOTS),
}
PAIRED = ("brat", "standoff", "i2b2")  # A .txt with files of annotations, which `reading` pairs up.


def _all(document: Document) -> Sequence[Entity]:
    return document.entities


@dataclass(frozen=True)
class Writer:
    """`render` gives a document's part of one file or, for a `folder`, its own files by ending.

    `endings` are those of `--out` that suit it; the first writer that lists one is its default.
    `held` gives the entities that it writes unchanged, and `lacks` what else it cannot hold.
    """

    render: Callable[[Document], str] | Callable[[Document], dict[str, str]]
    endings: tuple[str, ...] = ()
    folder: bool = False
    held: Callable[[Document], Sequence[Entity]] = _all
    lacks: tuple[str, ...] = ()
    head: str = ""
    between: str = ""
    tail: str = ""


_ONLY_ENTITIES = ("relations", "equivalences", "confidences")
WRITERS = {
    "json": Writer(jsonl.render_record, (".json",), head="[\n", between=",\n", tail="\n]\n"),
    "jsonl": Writer(jsonl.render_line, (".jsonl", ".ndjson", ".json")),
    "brat": Writer(standoff.render_brat, folder=True),
    "standoff": Writer(standoff.render, folder=True, lacks=("confidences",)),
    "bioc": Writer(bioc.render_xml, (".xml", ".bioc"), head=bioc.XML_HEAD, tail=bioc.XML_TAIL),
    "bioc-json": Writer(
        bioc.render_json, (".json",), head=bioc.JSON_HEAD, between=",\n", tail=bioc.JSON_TAIL
    ),
    "ddi": Writer(ddi.render, folder=True, lacks=("equivalences", "confidences")),
    "pubtator": Writer(pubtator.render, (".pubtator",), held=pubtator.held, lacks=_ONLY_ENTITIES),
    "conll": Writer(conll.render, (*_CONLL, ".tsv"), held=conll.held, lacks=_ONLY_ENTITIES),
    "i2b2": Writer(i2b2.render, folder=True, held=i2b2.held, lacks=_ONLY_ENTITIES),
    "csv": Writer(
        spreadsheet.render_entities,
        (".csv",),
        held=pubtator.held,
        lacks=("relations", "equivalences"),
        head=spreadsheet.ENTITY_HEAD,
    ),
    "relations-csv": Writer(
        spreadsheet.render_relations,
        (".csv",),
        held=spreadsheet.related,
        lacks=("equivalences",),
        head=spreadsheet.RELATION_HEAD,
    ),
    "html": Writer(
        display.html, (".html", ".htm"), lacks=("equivalences",), head=display.HTML_HEAD
    ),
    "text": Writer(display.text, (".txt",), lacks=("equivalences",)),
}
