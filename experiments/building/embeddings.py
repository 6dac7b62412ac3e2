"""`biorepro build vectors`: both papers' word vectors, from PubMed text."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from experiments.building.pubmed import Collection
from experiments.progress import track
from preprocessing import analyser, assets
from preprocessing.document import Sentence
from preprocessing.errors import InputError
from preprocessing.messages import say
from preprocessing.tokens import fine_tokens, fold, gdep_tokens, sentence_tokens
from preprocessing.vectors import glove, skipgram, subwords

PAPER1_WORDS = 5_990_000


def build_paper1(pubmed: Sequence[Path], out: Path) -> None:
    """Skip-gram, domain-oriented and POS vectors, all from the text's first 5.99 million words."""
    import gensim  # noqa: F401  # If it is missing, say so before the minutes of tagging.

    collection = Collection(pubmed)
    ids: set[str] = set()
    words = 0

    def sentences() -> Iterator[Sentence]:
        nonlocal words
        for document in track(collection, "Tagging documents"):
            if words >= PAPER1_WORDS:
                return
            words += len(document.text.split())
            ids.add(document.id)
            for tokens in sentence_tokens(document, gdep_tokens):
                yield analyser.bundled().tag(document.text, tokens)

    with tempfile.TemporaryDirectory() as folder:
        spool = Path(folder, "views")
        skipgram.write_views(sentences(), spool)
        _require_text(words)
        if words < PAPER1_WORDS:
            say(f"The text has {words:,} words; the paper trained on {PAPER1_WORDS:,}.")
        plain, _ = skipgram.train(spool, False, lambda r: track(r, "Skip-gram", len(r)))
        domain, pos = skipgram.train(spool, True, lambda r: track(r, "Domain-oriented", len(r)))
    settings = skipgram.SETTINGS | {"words": words}
    for name, table in (("skipgram", plain), ("domain", domain), ("pos_tags", pos)):
        table.save(out / f"{name}.npz")
        assets.write_record(out / f"{name}.npz", collection.hashes(), settings, sorted(ids))


def _folded(collection: Collection, ids: set[str]) -> Iterator[list[str]]:
    """Each document's tokens. It adds the document to `ids`."""
    for document in track(collection, "Reading documents", len(ids) or None):
        ids.add(document.id)
        text = fold(document.text)
        yield [text[start:end] for start, end in fine_tokens(text, (0, len(text)))]


def build_glove(pubmed: Sequence[Path], out: Path) -> None:
    collection, settings = Collection(pubmed), glove.Settings()
    ids: set[str] = set()
    table = glove.train(
        lambda: _folded(collection, ids), settings, lambda r: track(r, "GloVe", len(r))
    )
    _require_text(len(table.words))
    table.save(out / "glove.npz")
    assets.write_record(out / "glove.npz", collection.hashes(), asdict(settings), sorted(ids))


def build_subwords(pubmed: Sequence[Path], out: Path) -> None:
    collection = Collection(pubmed)
    ids: set[str] = set()
    table = subwords.train(_folded(collection, ids))
    _require_text(len(table.words))
    table.save(out / "subwords.npz")
    settings = subwords.SETTINGS | {"max_words": subwords.MAX_WORDS}
    assets.write_record(out / "subwords.npz", collection.hashes(), settings, sorted(ids))


def _require_text(amount: int) -> None:
    if not amount:
        raise InputError("there is too little text in those files to train vectors on")
