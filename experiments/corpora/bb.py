"""BB-event 2016 and BB-rel 2019: bacteria, their habitats, and the Lives_In events between them."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from bgru_attention import schema
from experiments.corpora import Splits
from experiments.corpora.downloads import fetch
from preprocessing import files
from preprocessing.document import Document, Span, with_entities
from preprocessing.formats import gdep, reading


def path(split: str) -> Path:
    if split == "test":
        return fetch("bb2016-test")
    return fetch("bb2016") / f"BioNLP-ST-2016_BB-event_{split}.zip"


def paths() -> dict[str, Path]:
    return {split: path(split) for split in ("train", "dev", "test")}


@cache
def documents(split: str) -> tuple[Document, ...]:
    """The test documents have entities but no events."""
    return tuple(reading.read(path(split)))


@cache
def with_gdep_parses(split: str) -> tuple[Document, ...]:
    folder = fetch("bb2016-gdep") / f"[gdep]BB-{split}"
    return tuple(
        replace(document, parse=gdep.read(folder / f"{document.id}.out.txt", document.text))
        for document in documents(split)
    )


def labelled() -> Splits:
    return Splits(documents("train"), documents("dev"), ())


def labelled_with_gdep_parses() -> Splits:
    return Splits(with_gdep_parses("train"), with_gdep_parses("dev"), ())


@cache
def with_entities_to_find(split: str) -> tuple[Document, ...]:
    """BB-event+ner, train or dev: the same abstracts, and a few more that have no entities."""
    return tuple(reading.read(fetch("bb2016") / f"BioNLP-ST-2016_BB-event+ner_{split}.zip"))


def paths_2019() -> dict[str, Path]:
    folder = fetch("bb2019")
    return {split: folder / f"BioNLP-OST-2019_BB-rel_{split}.zip" for split in ("train", "dev")}


def _as_in_2016(document: Document) -> Document:
    """With the names of 2016's task, and without phenotypes."""
    renamed = schema.with_its_type_names(document, schema.BB)
    kept = with_entities(renamed, (e for e in renamed.entities if e.type != "Phenotype"))
    kind = schema.LIVES_IN
    events = (r._replace(roles=kind.roles) for r in kept.relations if r.type == kind.type)
    return replace(kept, relations=tuple(events))


@cache
def labelled_2019() -> Splits:
    """BB-rel 2019 as the task of 2016."""
    train, dev = (tuple(map(_as_in_2016, reading.read(path))) for path in paths_2019().values())
    return Splits(train, dev, ())


@cache
def with_entities_to_find_2019(split: str) -> tuple[Document, ...]:
    """BB-rel+ner 2019, train or dev, as the task of 2016."""
    path = fetch("bb2019-ner") / f"BioNLP-OST-2019_BB-rel+ner_{split}.zip"
    return tuple(map(_as_in_2016, reading.read(path)))


def article_2019(document: str) -> str:
    """A passage, BB-rel-F-PMID-NNN, is of the same article as the abstract BB-rel-PMID."""
    return document.partition("-")[2].partition("-")[2].removeprefix("F-").partition("-")[0]


def organisers_sentences() -> dict[str, list[Span]]:
    """By document id, for all of the shared task's subtasks."""
    spans = defaultdict(list)
    for _, line in files.read_lines(fetch("bb2016") / "BB-sentences.txt"):
        name, start, end = line.split("\t")
        spans[name].append((int(start), int(end)))
    return dict(spans)
