"""The entity corpora: NCBI disease, DDI 2013, BC5CDR, and i2b2 2010 or its stand-in, MTSamples."""

import zipfile
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

from bgru_attention import schema
from experiments.corpora import Splits
from experiments.corpora.downloads import fetch
from preprocessing import files, folders
from preprocessing.document import Document, with_entities
from preprocessing.errors import InputError
from preprocessing.formats import i2b2 as i2b2_format
from preprocessing.formats import reading
from preprocessing.ledger import Ledger
from preprocessing.splits import Documents, hold_out


def ncbi_paths() -> dict[str, files.Stored]:
    folder = fetch("ncbi-disease")
    return {"train": folder / "train", "dev": folder / "devel", "test": folder / "test"}


def _ddi_root() -> zipfile.Path:
    return zipfile.Path(fetch("ddi2013") / "DDICorpus-2013.zip") / "DDICorpus"


def ddi_paths() -> dict[str, files.Stored]:
    root = _ddi_root()
    return {"train": root / "Train", "test": root / "Test" / "Test for DrugNER task"}


def bc5cdr_paths() -> dict[str, files.Stored]:
    folder = fetch("bc5cdr")
    names = {"train": "Training", "dev": "Development", "test": "Test"}
    return {split: folder / f"CDR_{name}Set.PubTator.txt.gz" for split, name in names.items()}


def mtsamples_paths() -> dict[str, files.Stored]:
    return {"notes": fetch("mtsamples") / "MTSamples_note_level.zip"}


@cache
def ncbi() -> Splits:
    """Its four classes of mention are merged into one."""
    train, dev, test = (
        tuple(
            replace(d, entities=tuple(entity._replace(type="Disease") for entity in d.entities))
            for d in reading.read(path)
        )
        for path in ncbi_paths().values()
    )
    return Splits(train, dev, test)


@cache
def ddi() -> Splits:
    train, test = (tuple(reading.read(path)) for path in ddi_paths().values())
    return Splits(train, (), test)


def ddi_source(document: Document) -> str:
    """DrugBank or MedLine, from an id such as DDI-MedLine.d113."""
    return document.id.removeprefix("DDI-").partition(".")[0]


@cache
def ddi_interactions() -> Splits:
    """The same corpus's other task, which has a test set of its own."""
    test = _ddi_root() / "Test" / "Test for DDI Extraction task"
    return Splits(ddi().train, (), tuple(reading.read(test)))


def ddi_schema(splits: Splits) -> schema.Schema:
    """Any two drugs may interact in any of four ways. One pair of train has no type."""
    drugs = sorted({entity.type for document in splits.train for entity in document.entities})
    links = tuple(product(drugs, drugs))
    types = ("advise", "effect", "int", "mechanism")
    return tuple(schema.Kind(name, ("Arg1", "Arg2"), links, symmetric=True) for name in types)


@cache
def bc5cdr() -> Splits:
    return Splits(*(tuple(reading.read(path)) for path in bc5cdr_paths().values()))


def only(kind: str, documents: Documents) -> Documents:
    """The documents with their entities of one type."""
    return tuple(with_entities(d, (e for e in d.entities if e.type == kind)) for d in documents)


def ddi_sentences(split: str) -> dict[str, int]:
    """The <sentence> elements of each source, blank ones included."""
    folder = ddi_paths()[split]
    return {
        f"{source} sentences": sum(
            files.read_text(file).count("<sentence ") for file in folders.walk(folder / source)
        )
        for source in ("DrugBank", "MedLine")
    }


def ddi_pmids() -> set[str]:
    """The MedLine part's files are named after their abstracts."""
    found = (file for folder in ddi_paths().values() for file in folders.walk(folder / "MedLine"))
    return {files.stem(file) for file in found}


@cache
def mtsamples() -> Splits:
    train, test = hold_out(tuple(reading.read(mtsamples_paths()["notes"])), "test")
    return Splits(train, (), test)


@cache
def i2b2(folder: Path) -> Splits:
    """The folders that licence holders receive, anywhere below `folder`."""
    found = folders.walk(folder)
    packed = any(files.suffix(file) in (".tar", ".tgz") for file in found)
    ledger = Ledger(mismatches="keep")  # As in the official scoring, a concept is its tokens.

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
            remedy = "; unpack its .tar.gz files first" if packed else ""
            raise InputError(
                f"{folder}: expected the i2b2 2010 layout, but found no {wanted}{remedy}"
            )
        if odd := sorted(texts.keys() ^ labels.keys()):
            raise InputError(f"{(texts | labels)[odd[0]]}: a note needs both a .txt and a .con")
        return tuple(i2b2_format.read(texts[name], labels[name], ledger) for name in texts)

    with ledger:
        train = pairs(("beth", "txt"), ("beth", "concept"))
        train += pairs(("partners", "txt"), ("partners", "concept"))
        test = pairs(("test_data",), ("reference_standard_for_test_data", "concepts"))
    return Splits(train, (), test)
