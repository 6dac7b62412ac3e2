"""Applying trained models to a user's text."""

import sys
from pathlib import Path

import click

from experiments import commands
from preprocessing import assets

_to = click.option(
    "--to", "form", type=commands.CORPUS_FORMATS, help="[text at a terminal, and otherwise jsonl]"
)
_BUNDLED = assets.TAGGERS + assets.LINKERS
_TAGGERS = f"{', '.join(assets.TAGGERS)}, or a file from `train ner`"
_jobs = click.option("--jobs", type=click.IntRange(1, 256), default=1, help="Processes [1].")


def _run(
    source: Path,
    entities: Path | None,
    relations: Path | None,
    form: str | None,
    out: Path | None,
    jobs: int,
    keep_entities: bool = False,
) -> None:
    from experiments import pipeline

    for model in filter(None, (entities, relations)):
        if out and out.exists() and out.samefile(model):
            raise click.ClickException(f"{out}: is the model; give another --out")
    form = form or ("text" if out is None and sys.stdout.isatty() else "jsonl")
    with commands.documents_in(source, out, "Documents") as (documents, ledger):
        annotated = pipeline.annotate(documents, entities, relations, jobs, keep_entities)
        commands.write_documents(annotated, form, out, ledger)


@click.command()
@commands.input_argument
@click.option("--model", metavar="NAME|PATH", required=True, help=f"{_TAGGERS}.")
@_to
@commands.out_option()
@_jobs
@commands.device_option
def tag(source: Path, model: str, form: str | None, out: Path | None, jobs: int) -> None:
    """Find entities. INPUT is plain text or any corpus, or - for standard input."""
    _run(source, assets.model_path(model, assets.TAGGERS), None, form, out, jobs)


@click.command()
@commands.input_argument
@click.option("--model", metavar="PATH", help="A file from `train relations` [lives-in].")
@click.option("--entities", metavar="NAME|PATH", help=f"Find all entities afresh, with {_TAGGERS}.")
@_to
@commands.out_option()
@_jobs
@commands.device_option
def relate(
    source: Path,
    model: str | None,
    entities: str | None,
    form: str | None,
    out: Path | None,
    jobs: int,
) -> None:
    """Find where bacteria live, or another model's relations.

    INPUT's own entities are linked. Without --model, those of raw text are found by `biotope`.
    """
    relations = assets.model_path(model or "lives-in", assets.LINKERS)
    automatic = not entities and relations.parent == assets.FOLDER
    tagger = "biotope" if automatic else entities
    found = assets.model_path(tagger, assets.TAGGERS) if tagger else None
    _run(source, found, relations, form, out, jobs, keep_entities=automatic)


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1, type=click.Choice(_BUNDLED))
def models(names: tuple[str, ...]) -> None:
    """Describe the bundled models: data, licence, score and limits."""
    from experiments import cards

    commands.print_sheets(map(cards.sheet, names or _BUNDLED))


COMMANDS = [tag, relate, models]
