"""Training a tagger on a user's corpus, and applying it."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from experiments import commands

if TYPE_CHECKING:
    from cwblstm.features import Prepared
    from preprocessing.document import Document

_DOCUMENTS_AT_ONCE = 64


@click.group()
def train() -> None:
    """Train a model on your own corpus."""


def _annotated(documents: "tuple[Document, ...]", source: object) -> "list[Prepared]":
    from cwblstm.features import examples_of, prepare

    prepared = list(map(prepare, documents))
    if all(tag == "O" for example in examples_of(prepared) for tag in example.tags):
        raise click.ClickException(f"{source}: holds no entities")
    return prepared


@train.command()
@click.argument("corpus", metavar="TRAIN", type=commands.EXISTING)
@click.option("--dev", type=commands.EXISTING, help="Picks the epoch [a fifth of TRAIN].")
@click.option("--preset", type=click.Choice(["paper"]), default="paper", expose_value=False)
@click.option("--epochs", type=click.IntRange(1), default=25, show_default=True, help="At most.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--out", type=commands.NEW_FILE, required=True, metavar="MODEL")
@commands.vectors_option
@commands.device_option
def ner(
    corpus: Path, dev: Path | None, epochs: int, seed: int, out: Path, vectors: str | None
) -> None:
    """Train CWBLSTM on a corpus in any readable format.

    Without --dev, the epoch is picked on a fifth of TRAIN, and the model is then trained on all.
    """
    from cwblstm import storage, training
    from cwblstm.settings import Settings
    from experiments.progress import say
    from preprocessing import files
    from preprocessing.formats import reading
    from preprocessing.splits import by_sentences, hold_out

    for source in filter(None, (corpus, dev, Path(vectors) if vectors else None)):
        commands.protect(source, out)
    files.check_writable(out)
    documents = tuple(reading.read(corpus))
    if dev:
        rest, held = _annotated(documents, corpus), _annotated(tuple(reading.read(dev)), dev)
    else:
        if not any(document.entities for document in documents):
            raise click.ClickException(f"{corpus}: holds no entities")
        # A CoNLL file is often one long document.
        first, second = hold_out(documents if len(documents) >= 5 else by_sentences(documents))
        rest = _annotated(first, f"{corpus} is too small; give --dev. Four fifths of it")
        held = _annotated(second, f"{corpus} is too small; give --dev. The fifth held out")

    def watch(epoch: training.Epoch) -> None:
        score = "" if epoch.dev_f1 is None else f", dev F {epoch.dev_f1:.2f}"
        say(f"Epoch {epoch.number}: loss {epoch.loss:.3f}{score}")

    best = final = training.select(
        rest, held, Settings(vectors=vectors or "glove", epochs=epochs), seed, watch
    )
    if not dev:
        say(f"Training on all the documents, up to epoch {best.number}.")
        final = training.refit(rest + held, best, seed, watch)
    storage.save(final.model, out)
    click.echo(f"Wrote {out}: epoch {best.number}, dev F {best.dev_f1:.2f}")


@click.command()
@click.argument(
    "source", metavar="INPUT", type=click.Path(exists=True, allow_dash=True, path_type=Path)
)
@click.option("--model", type=commands.EXISTING_FILE, required=True, help="From `train ner`.")
@click.option("--to", "form", type=commands.CORPUS_FORMATS, default="jsonl", show_default=True)
@click.option(
    "--out", type=commands.NEW, help="A file, or a folder for brat, standoff, ddi and i2b2."
)
@commands.device_option
def tag(source: Path, model: Path, form: str, out: Path | None) -> None:
    """Find entities. INPUT is plain text or any corpus, or - for standard input."""
    from cwblstm import storage, training
    from cwblstm.features import prepare
    from experiments.progress import track
    from preprocessing.formats import reading

    commands.protect(source, out)
    if out and out.exists() and out.samefile(model):
        raise click.ClickException(f"{out}: is the model; give another --out")
    tagger = storage.load(model)

    def tagged() -> Iterator["Document"]:
        documents = track(reading.read_or_input(source), "Documents tagged", quiet=out is None)
        bare = (replace(d, entities=(), relations=(), equivalences=()) for d in documents)
        while some := list(map(prepare, islice(bare, _DOCUMENTS_AT_ONCE))):
            for prepared, tags in zip(some, training.tag(tagger, some), strict=True):
                yield replace(prepared.document, entities=training.entities(prepared, tags))

    commands.write_documents(tagged(), form, out)


COMMANDS = [train, tag]
