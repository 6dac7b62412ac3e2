"""`biorepro build models`: the bundled taggers and linker, each with its record."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import bgru_attention
import cwblstm
from bgru_attention import storage as linker_storage
from bgru_attention import trained as bundled_linkers
from cwblstm import storage as tagger_storage
from cwblstm import trained as bundled_taggers
from cwblstm.tagger import Tagger
from experiments.building import linker, scores, taggers
from experiments.building.pubmed import Collection
from experiments.building.unlabelled import Pool
from experiments.corpora import bb, ner, written
from experiments.corpora.downloads import sources
from experiments.report.cards import CARDS
from experiments.runs.experiment import digest
from preprocessing import assets, files
from preprocessing.document import Document
from preprocessing.messages import say

_PATTERNS = {"disease": "diseases.txt", "biotope": "train.txt", "lives-in": "train.txt"}


def _record(path: Path, details: Mapping[str, Any], texts: Mapping[str, str]) -> None:
    corpora = {name: digest(sources()[name].files) for name in CARDS[path.stem].sources}
    if patterns := _PATTERNS.get(path.stem):
        corpora |= {name: files.sha256(written.FOLDER / name) for name in (patterns, "names.toml")}
    assets.write_record(path, corpora | dict(texts), details)
    for what, counts in details["counts"].items():
        say(f"{path.stem}: F {counts.f1:.2f}, {what}")


def unlabelled(collection: Collection) -> Iterator[Document]:
    """The collection, without the corpora that only the bundled models are scored on."""
    left_out = {document.id for split in ner.bc5cdr() for document in split}
    left_out |= {bb.article_2019(d.id) for d in bb.with_entities_to_find_2019("dev")}
    return (document for document in collection if document.id not in left_out)


def store_tagger(tagger: Tagger, path: Path, texts: Mapping[str, str]) -> None:
    """`texts` are the hashes of the unlabelled files."""
    tagger_storage.save(tagger, path, compact=True)
    details = asdict(tagger.network.settings) | {"seed": taggers.SEED}
    _record(path, details | scores.of_tagger(path.stem, cwblstm.load(path)), texts)


def build_linker(path: Path, tagger: Path) -> None:
    linker_storage.save(linker.build(), path, compact=True)
    details = asdict(linker.RECIPE.settings) | {"seed": linker.SEED}
    _record(path, details | scores.of_linker(bgru_attention.load(path), cwblstm.load(tagger)), {})


def build(names: Sequence[str], pubmed: Sequence[Path], out: Path | None) -> None:
    """Without `out`, each model replaces the one in its package."""
    collection = Collection(pubmed) if pubmed else None
    if not collection:
        say("No PubMed text is given, so the taggers learn from their corpora alone.")
    pool = Pool(unlabelled(collection) if collection else ())
    texts = collection.hashes() if collection else {}
    joint = bool({"biotope", "lives-in"} & set(names))  # The linker's card scores the two together.
    folder = out or bundled_taggers.MODELS.folder
    for name in bundled_taggers.MODELS.names:
        if name in names or (joint and name == "biotope"):
            say(f"Training {name}.")
            store_tagger(taggers.build(name, pool), folder / f"{name}.npz", texts)
    if joint:
        path = (out or bundled_linkers.MODELS.folder) / "lives-in.npz"
        build_linker(path, folder / "biotope.npz")
