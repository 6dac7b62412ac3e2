"""The entity corpora: NCBI disease, DDI 2013, and i2b2 2010 or its stand-in, MTSamples."""

import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from experiments.corpora import Corpus
from experiments.downloads import fetch
from preprocessing import files, folders
from preprocessing.errors import InputError
from preprocessing.formats import i2b2 as i2b2_format
from preprocessing.formats import reading
from preprocessing.ledger import Ledger
from preprocessing.splits import Documents, hold_out

PUBLISHED = ("ncbi", "ddi", "mtsamples")


def paths(corpus: str) -> dict[str, files.Stored]:
    """Where each split lies, as its publishers divided the corpus."""
    if corpus == "ncbi":
        folder = fetch("ncbi-disease")
        return {"train": folder / "train", "dev": folder / "devel", "test": folder / "test"}
    if corpus == "ddi":
        root = zipfile.Path(fetch("ddi2013") / "DDICorpus-2013.zip") / "DDICorpus"
        return {"train": root / "Train", "test": root / "Test" / "Test for DrugNER task"}
    return {"notes": fetch("mtsamples") / "MTSamples_note_level.zip"}


@cache
def ncbi() -> Corpus:
    """Its four classes of mention are merged into one."""
    train, dev, test = (
        tuple(
            replace(d, entities=tuple(entity._replace(type="Disease") for entity in d.entities))
            for d in reading.read(path)
        )
        for path in paths("ncbi").values()
    )
    return Corpus(train, dev, test)


@cache
def ddi() -> Corpus:
    train, test = (tuple(reading.read(path)) for path in paths("ddi").values())
    return Corpus(train, (), test)


def ddi_sentences(split: str) -> dict[str, int]:
    """The <sentence> elements of each source, blank ones included."""
    folder = paths("ddi")[split]
    return {
        source: sum(
            files.read_text(file).count("<sentence ") for file in folders.walk(folder / source)
        )
        for source in ("DrugBank", "MedLine")
    }


def ddi_pmids() -> set[str]:
    """The MedLine part's files are named after their abstracts."""
    found = (file for folder in paths("ddi").values() for file in folders.walk(folder / "MedLine"))
    return {files.stem(file) for file in found}


@cache
def mtsamples() -> Corpus:
    train, test = hold_out(tuple(reading.read(paths("mtsamples")["notes"])), "test")
    return Corpus(train, (), test)


@cache
def i2b2(folder: Path) -> Corpus:
    """The folders that licence holders receive, anywhere below `folder`."""
    found = folders.walk(folder)

    def named(ending: str, *parents: str) -> dict[str, files.Stored]:
        return {
            files.stem(file): file
            for file in found
            if files.suffix(file) == ending
            and Path(str(file)).parts[-1 - len(parents) : -1] == parents
        }

    def pairs(notes: tuple[str, ...], concepts: tuple[str, ...]) -> Documents:
        texts, labels = named(".txt", *notes), named(".con", *concepts)
        if not texts or not labels:
            wanted = f"{'/'.join(notes)}/ID.txt with {'/'.join(concepts)}/ID.con"
            raise InputError(f"{folder}: expected the i2b2 2010 layout, but found no {wanted}")
        if odd := sorted(texts.keys() ^ labels.keys()):
            raise InputError(f"{(texts | labels)[odd[0]]}: a note needs both a .txt and a .con")
        return tuple(i2b2_format.read(texts[name], labels[name], Ledger()) for name in texts)

    train = pairs(("beth", "txt"), ("beth", "concept"))
    train += pairs(("partners", "txt"), ("partners", "concept"))
    test = pairs(("test_data",), ("reference_standard_for_test_data", "concepts"))
    return Corpus(train, (), test)
