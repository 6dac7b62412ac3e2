"""Training a model on a user's corpus."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from biorepro import api
from biorepro.cli import options


@click.group(cls=options.Group)
def train() -> None:
    """Train a model on your own corpus, in any readable format.

    Without --dev, a fifth of TRAIN picks the epoch, and the model is then trained on all of it.
    """


def _shared_options(epochs: str, what: str) -> Callable[[Callable[..., None]], Any]:
    def decorate(command: Callable[..., None]) -> Any:
        for option in (
            options.device,
            options.skip_mismatches,
            options.source_format,
            click.option("--out", type=options.NEW_FILE, required=True, metavar="MODEL"),
            click.option("--seed", type=click.IntRange(0), default=0, show_default=True),
            click.option("--epochs", type=click.IntRange(1), help=f"At most [{epochs}]."),
            click.option("--types", metavar="A,B", default="", help=f"The {what} to learn [all]."),
            click.option(
                "--preset",
                type=click.Choice(["paper", "tuned"]),
                default="paper",
                help="The paper's model, or our better and slower one [paper].",
            ),
            click.option("--dev", type=options.EXISTING, help="Picks the epoch."),
            click.argument("corpus", metavar="TRAIN", type=options.EXISTING),
        ):
            command = option(command)
        return command

    return decorate


def _train(task: Any, out: Path, types: str, form: str | None, **others: Any) -> None:
    names = [name.strip() for name in types.split(",") if name.strip()]
    click.echo(f"Wrote {out}: {api.train(task, out=out, types=names, format=form, **others)}")


@train.command()
@_shared_options(epochs="25", what="types of entity")
@options.vectors
def ner(**arguments: Any) -> None:
    """Train a tagger to find the corpus's types of entity."""
    _train("ner", **arguments)


@train.command()
@_shared_options(epochs="5, or 6 when tuned", what="types of relation")
def relations(**arguments: Any) -> None:
    """Train a model to find the corpus's types of relation, within sentences."""
    _train("relations", **arguments)


COMMANDS = [train]
