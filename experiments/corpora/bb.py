"""BioNLP-ST 2016 BB-event: bacteria, their habitats, and the Lives_In events between them."""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from experiments.corpora import Splits
from experiments.corpora.downloads import fetch
from preprocessing import files
from preprocessing.document import Document, Span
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


def organisers_sentences() -> dict[str, list[Span]]:
    """By document id, for all of the shared task's subtasks."""
    spans = defaultdict(list)
    for _, line in files.read_lines(fetch("bb2016") / "BB-sentences.txt"):
        name, start, end = line.split("\t")
        spans[name].append((int(start), int(end)))
    return dict(spans)
