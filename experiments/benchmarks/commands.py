"""`biorepro tag` against spaCy's default entity recogniser, whole command against whole command."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from cwblstm import scorer
from experiments.benchmarks.timing import line, race
from experiments.cache import cache_folder
from experiments.corpora import ner
from experiments.runs.experiment import digest
from preprocessing import files
from preprocessing.counts import Counts
from preprocessing.document import Document
from preprocessing.formats import reading, writing
from theano_backend.errors import SetupError

PYTHON_VARIABLE = "BIOREPRO_SPACY_PYTHON"  # spaCy needs a later NumPy than Theano-PyMC allows.
_PEER = Path(__file__).with_name("spacy_peer.py")
_ABSTRACTS = 3000
_ROUNDS = 3
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"), "1")


def _call(command: Sequence[str | Path], out: Path) -> None:
    with out.open("wb") as stream:
        subprocess.run(command, stdout=stream, env=os.environ | _ONE_THREAD, check=True)


def _trained_peer(peer: list[str], scratch: Path) -> Path:
    """The peer, trained on NCBI disease. That takes minutes, so it is kept in the cache."""
    corpus = scratch / "train.jsonl"
    writing.write(ner.ncbi().train, "jsonl", corpus)
    version = subprocess.run(
        [peer[0], "-c", "import spacy; print(spacy.__version__)"], capture_output=True, text=True
    )
    if version.returncode:
        raise SetupError(f"{peer[0]} has no spaCy; run `make bench`, or set {PYTHON_VARIABLE}")
    key = digest(version.stdout, files.sha256(_PEER), files.sha256(corpus))
    model = cache_folder() / "peers" / f"spacy-{key[:20]}"
    if not model.exists():
        model.parent.mkdir(parents=True, exist_ok=True)
        partly = model.with_suffix(".part")
        _call([*peer, "train", corpus, partly], scratch / "log")
        partly.rename(model)
    return model


def run() -> Iterator[str]:
    peer = [os.environ.get(PYTHON_VARIABLE, sys.executable), "-I", str(_PEER)]
    test = ner.ncbi().test
    corpora = (ner.ncbi(), ner.bc5cdr(), ner.ddi())
    others = (d for splits in corpora for split in splits if split is not test for d in split)
    texts = [Document(document.id, document.text) for document in (*test, *others)][:_ABSTRACTS]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        model = _trained_peer(peer, scratch)
        for documents, unit in ((texts[:1], "1 abstract"), (texts, f"{len(texts):,} documents")):
            source = scratch / f"{len(documents)}.jsonl"
            writing.write(documents, "jsonl", source)
            commands: dict[str, list[str | Path]] = {
                "ours": [
                    Path(sys.executable).with_name("biorepro"),
                    "tag",
                    source,
                    "--model=disease",
                ],
                "spaCy": [*peer, "tag", source, model],
            }
            work = {n: partial(_call, c, scratch / f"{n}.jsonl") for n, c in commands.items()}
            size = sum(len(document.text) for document in documents)
            yield line(f"tag, {unit}", size, "characters", race(work, _ROUNDS))
        for name in commands:
            tagged = reading.read(scratch / f"{name}.jsonl")
            pairs = zip(test, tagged, strict=False)
            counts = Counts.total(scorer.count(a.entities, b.entities) for a, b in pairs)
            yield f"F on NCBI disease test, {name}: {counts.f1:.2f}"
