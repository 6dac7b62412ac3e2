"""Applying trained models to a user's text."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bgru_attention import trained as linkers
from biorepro.cli import options, streams
from cwblstm import trained as taggers
from preprocessing import outputs
from preprocessing.document import with_entities
from preprocessing.formats import writing
from preprocessing.ledger import Ledger

if TYPE_CHECKING:
    from biorepro.pipeline import Pipeline

_BUNDLED = taggers.MODELS.names + linkers.MODELS.names
_TAGGERS = f"{', '.join(taggers.MODELS.names)}, or a file from `train ner`"


def _shared_options(command: Callable[..., None]) -> Any:
    for option in (
        options.device,
        click.option("--jobs", type=click.IntRange(1, 256), default=1, help="Processes [1]."),
        click.option(
            "--min-confidence",
            type=click.FloatRange(0, 1),
            default=0,
            help="Drop predictions that are less sure than this [0].",
        ),
        options.force,
        options.out(),
        options.to("by --out's ending; else text at a terminal, and otherwise jsonl"),
        options.source_format,
        options.source,
    ):
        command = option(command)
    return command


def _run(
    pipeline: "Pipeline",
    ledger: Ledger,
    source: Path,
    form: str | None,
    to: str | None,
    out: Path | None,
    force: bool,
    jobs: int,
    min_confidence: float,
    drop_annotations: bool = False,
) -> None:
    to = writing.choose_format(to, out, "text" if out is None and sys.stdout.isatty() else "jsonl")
    if to == "csv" and pipeline.linker:
        to = "relations-csv"
    pipeline = pipeline.at_least(min_confidence)
    outputs.check_apart(out, pipeline.files)
    with ledger:
        documents = streams.documents_in(source, form, out, force, ledger)
        if drop_annotations:
            documents = (with_entities(document, ()) for document in documents)
        writing.write(pipeline.annotate(documents, ledger, jobs), to, out, ledger, force)


@options.command()
@click.option(
    "--model",
    "models",
    metavar="NAME|PATH",
    multiple=True,
    required=True,
    help=f"{_TAGGERS}. Repeat it to apply several.",
)
@click.option("--drop-annotations", is_flag=True, help="Write the predictions alone.")
@_shared_options
def tag(models: tuple[str, ...], **others: Any) -> None:
    """Find entities. INPUT is plain text or any corpus, or - for standard input."""
    from biorepro.pipeline import Pipeline

    _run(Pipeline.for_tagging(models), Ledger("skip", go_on=True), **others)


@options.command()
@click.option("--model", metavar="PATH", help="A file from `train relations` [lives-in].")
@click.option("--entities", metavar="NAME|PATH", help=f"Find the entities afresh, with {_TAGGERS}.")
@options.skip_mismatches
@_shared_options
def relate(model: str | None, entities: str | None, skip_mismatches: bool, **others: Any) -> None:
    """Find where bacteria live, or another model's relations.

    INPUT's own entities are linked. Without --model, those of raw text are found by `biotope`.
    """
    from biorepro.pipeline import Pipeline

    ledger = Ledger("skip" if skip_mismatches or entities else "refuse", go_on=True)
    _run(Pipeline.for_relating(model, entities), ledger, **others)


@options.command()
@click.argument("names", metavar="[NAME|FILE]...", nargs=-1)
def models(names: tuple[str, ...]) -> None:
    """Describe the bundled models: data, licence, score and limits. Or describe a model file."""
    from experiments.report import cards

    streams.print_sheets(list(map(cards.describe, names or _BUNDLED)))


COMMANDS = [tag, relate, models]
