"""Applying trained models to a user's text."""

import sys
from pathlib import Path

import click

from experiments import commands

_to = click.option(
    "--to", "form", type=commands.CORPUS_FORMATS, help="[text at a terminal, and otherwise jsonl]"
)
_jobs = click.option("--jobs", type=click.IntRange(1, 256), default=1, help="Processes [1].")


def _run(
    source: Path,
    entities: Path | None,
    relations: Path | None,
    form: str | None,
    out: Path | None,
    jobs: int,
) -> None:
    from experiments import pipeline

    for model in filter(None, (entities, relations)):
        if out and out.exists() and out.samefile(model):
            raise click.ClickException(f"{out}: is the model; give another --out")
    form = form or ("text" if out is None and sys.stdout.isatty() else "jsonl")
    with commands.documents_in(source, out, "Documents") as documents:
        commands.write_documents(pipeline.annotate(documents, entities, relations, jobs), form, out)


@click.command()
@commands.input_argument
@click.option("--model", type=commands.EXISTING_FILE, required=True, help="From `train ner`.")
@_to
@commands.out_option
@_jobs
@commands.device_option
def tag(source: Path, model: Path, form: str | None, out: Path | None, jobs: int) -> None:
    """Find entities. INPUT is plain text or any corpus, or - for standard input."""
    _run(source, model, None, form, out, jobs)


@click.command()
@commands.input_argument
@click.option("--model", type=commands.EXISTING_FILE, required=True, help="From `train relations`.")
@click.option(
    "--entities", type=commands.EXISTING_FILE, help="A tagger, to find the entities first."
)
@_to
@commands.out_option
@_jobs
@commands.device_option
def relate(
    source: Path, model: Path, entities: Path | None, form: str | None, out: Path | None, jobs: int
) -> None:
    """Find relations between INPUT's entities, or between those that --entities finds in it."""
    _run(source, entities, model, form, out, jobs)


COMMANDS = [tag, relate]
