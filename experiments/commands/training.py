"""Training a model on a user's corpus."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from experiments import commands
from preprocessing import outputs
from preprocessing.splits import Documents, by_sentences, hold_out

_FEWEST_DOCUMENTS = 5


@click.group()
def train() -> None:
    """Train a model on your own corpus, in any readable format.

    Without --dev, a fifth of TRAIN picks the epoch, and the model is then trained on all of it.
    """


def _options(epochs: str) -> Callable[[Callable[..., None]], Any]:
    def decorate(command: Callable[..., None]) -> Any:
        for option in (
            commands.device_option,
            click.option("--out", type=commands.NEW_FILE, required=True, metavar="MODEL"),
            click.option("--seed", type=click.IntRange(0), default=0, show_default=True),
            click.option("--epochs", type=click.IntRange(1), help=f"At most [{epochs}]."),
            click.option(
                "--preset",
                type=click.Choice(["paper", "tuned"]),
                default="paper",
                help="The paper's settings, or our better and slower ones [paper].",
            ),
            click.option("--dev", type=commands.EXISTING, help="Picks the epoch."),
            click.argument("corpus", metavar="TRAIN", type=commands.EXISTING),
        ):
            command = option(command)
        return command

    return decorate


def _read(corpus: Path, dev: Path | None, out: Path, what: str) -> tuple[Documents, Documents]:
    """The documents to train on, and those that pick the epoch. Each part must have `what`."""
    from preprocessing.formats import reading

    def annotated(documents: Documents, source: object) -> Documents:
        if not any(getattr(document, what) for document in documents):
            raise click.ClickException(f"{source} holds no {what}")
        return documents

    for source in filter(None, (corpus, dev)):
        commands.protect(source, out)
    outputs.check_writable(out)
    documents = annotated(tuple(reading.read(corpus)), corpus)
    if dev:
        return documents, annotated(tuple(reading.read(dev)), dev)
    few = len({document.id for document in documents}) < _FEWEST_DOCUMENTS  # As a CoNLL file is.
    rest, held = hold_out(by_sentences(documents) if few else documents)
    small = f"{corpus} is too small to split, so give --dev: one part"
    return annotated(rest, small), annotated(held, small)


def _say(epoch: Any) -> None:
    from experiments.progress import say

    scored = "" if epoch.dev_f1 is None else f", dev F {epoch.dev_f1:.2f}"
    say(f"Epoch {epoch.number}: loss {epoch.loss:.3f}{scored}")


@train.command()
@_options(epochs="25")
@commands.vectors_option
def ner(
    corpus: Path,
    dev: Path | None,
    preset: str,
    epochs: int | None,
    seed: int,
    out: Path,
    vectors: str | None,
) -> None:
    """Train CWBLSTM to find the corpus's types of entity."""
    if vectors:
        commands.protect(Path(vectors), out)
    documents = _read(corpus, dev, out, "entities")

    from cwblstm import storage, training
    from cwblstm.features import prepare
    from cwblstm.settings import PRESETS

    usual = PRESETS[preset]
    settings = replace(usual, vectors=vectors or usual.vectors, epochs=epochs or usual.epochs)
    rest, held = ([prepare(document) for document in part] for part in documents)
    best = training.fit(rest, held, settings, seed, _say, None if dev else rest + held)
    storage.save(best.model, out)
    click.echo(f"Wrote {out}: epoch {best.number}, dev F {best.dev_f1:.2f}")


@train.command()
@_options(epochs="5, or 6 when tuned")
def relations(
    corpus: Path, dev: Path | None, preset: str, epochs: int | None, seed: int, out: Path
) -> None:
    """Train BGRU+Attention to find the corpus's types of relation, within sentences."""
    documents = _read(corpus, dev, out, "relations")

    from bgru_attention import linker, schema, storage, training
    from bgru_attention.settings import PRESETS

    rest, held = ([linker.parsed(document) for document in part] for part in documents)
    settings = replace(PRESETS[preset], epochs=epochs or max(PRESETS[preset].epochs, 5))
    kinds = schema.of(rest + held)
    found = training.examples(rest, kinds, settings)
    if not any(candidate.label for candidate in found):
        raise click.ClickException(f"{corpus}: no relation to train on lies within one sentence")
    best = training.select(found, held, kinds, settings, seed, _say)
    if dev:
        trained = training.completed(found, best, seed)
    else:
        trained = training.fit(
            rest + held, kinds, replace(settings, epochs=best.number), seed, _say
        )
    storage.save(trained, out)
    click.echo(f"Wrote {out}: epoch {best.number}, dev F {best.dev_f1:.2f}")


COMMANDS = [train]
