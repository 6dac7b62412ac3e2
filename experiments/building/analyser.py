"""`biorepro build analyser`: train its parts from GDep's output over the two training files."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from experiments.building.pubmed import Collection
from experiments.corpora import gimli
from experiments.corpora.downloads import sources
from experiments.progress import track
from preprocessing import assets, sentences
from preprocessing.analyser import FILES, training

_PUNKT_DOCUMENTS_A_FILE = 2500


def build(parts: Sequence[str], out: Path) -> None:
    jnlpba = gimli.jnlpba("train")
    both = jnlpba + gimli.parses("bc2gm", "train")
    for part in track(parts, "Training the analyser", len(parts)):
        used = {name: h for name, h in sources()["gdep-output"].files.items() if "train" in name}
        if part == "entities":  # Only JNLPBA has them.
            used = {name: h for name, h in used.items() if "jnlpba" in name}
            used |= sources()["jnlpba"].files
        path, settings = out / FILES[part], training.SETTINGS[part]
        training.train(part, jnlpba if part == "entities" else both, path, settings)
        assets.write_record(path, used, settings)


def build_splitter(pubmed: Sequence[Path], out: Path) -> None:
    """Punkt learns from capitals, so it takes only documents that have some."""
    collection = Collection(pubmed)
    documents = [
        document
        for file in collection.files
        for document in islice(collection.read(file), _PUNKT_DOCUMENTS_A_FILE)
        if not document.text.islower()
    ]
    path = out / sentences.FILE
    sentences.train((document.text for document in documents), path)
    settings = {"documents_a_file": _PUNKT_DOCUMENTS_A_FILE}
    assets.write_record(path, collection.hashes(), settings, [d.id for d in documents])
