"""Scoring anyone's predictions."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from biorepro import api
from biorepro.cli import options, streams
from biorepro.sources import Reading
from preprocessing.messages import printable

if TYPE_CHECKING:
    from biorepro.scoring import Score

_gold = click.argument("gold", type=options.EXISTING)
_predictions = click.argument("predictions", type=options.EXISTING)
_ignore_types = click.option(
    "--ignore-types", is_flag=True, help="Match on spans alone, as NCBI disease is scored."
)


@click.group(cls=options.Group)
def score() -> None:
    """Score predictions against gold annotations."""


def _show(title: str, found: "Score", as_json: bool) -> None:
    if as_json:
        streams.print_json(found.summary())
        return
    from experiments.report.sheets import Sheet

    rows = [
        {
            "Type": name,
            "P": f"{counts.precision:.2f}",
            "R": f"{counts.recall:.2f}",
            "F": f"{counts.f1:.2f}",
            **{column.upper(): str(count) for column, count in counts._asdict().items()},
        }
        for name, counts in [*found.types.items(), ("Overall", found.counts)]
    ]
    streams.print_sheets([Sheet.of(title, rows)])


@score.command()
@_gold
@_predictions
@options.skip_mismatches
@options.as_json
def bb(as_json: bool, **others: Any) -> None:
    """The official score of BB-event. Both are folders or zips; PREDICTIONS holds .a2 files."""
    _show("Lives_In events", api.score(task="bb", **others), as_json)


@score.command()
@_gold
@_predictions
@_ignore_types
@options.source_format
@options.skip_mismatches
@options.as_json
def entities(as_json: bool, form: str | None, **others: Any) -> None:
    """Strict match of span and type, for two corpora in any readable format."""
    _show("Entities", api.score(format=form, **others), as_json)


@score.command()
@_gold
@_predictions
@click.option("--ignore-types", is_flag=True, help="Match the entities on their spans alone.")
@options.source_format
@options.skip_mismatches
@options.as_json
def relations(as_json: bool, form: str | None, **others: Any) -> None:
    """Relations of any types, between given or predicted entities.

    PREDICTIONS is a corpus in any readable format, or a folder or zip of .a2 files.
    """
    _show("Relations", api.score(task="relations", format=form, **others), as_json)


@score.command()
@click.argument("file", type=options.EXISTING_FILE)
@options.as_json
def conll(file: Path, as_json: bool) -> None:
    """What conlleval prints. A line of FILE ends with its gold and its predicted tag."""
    from cwblstm import conlleval

    result = conlleval.evaluate(conlleval.read(file))
    if as_json:
        types = {kind: counts.summary() for kind, counts in result.types.items()}
        extra = {"accuracy": result.accuracy, "tokens": result.tokens, "types": types}
        streams.print_json(result.overall.summary() | extra)
    else:
        click.echo(printable(conlleval.render(result)), nl=False)


@options.command()
@click.argument("gold")
@click.argument("a")
@click.argument("b")
@click.option(
    "--task",
    type=click.Choice(["bb", "entities", "relations"]),
    help="What to score [bb if GOLD has Lives_In events].",
)
@_ignore_types
@options.source_format
@options.skip_mismatches
@options.as_json
def compare(
    gold: str,
    a: str,
    b: str,
    task: str | None,
    ignore_types: bool,
    form: str | None,
    skip_mismatches: bool,
    as_json: bool,
) -> None:
    """Test whether two systems, A and B, differ on GOLD's documents.

    GOLD is a path, or a corpus such as bb or ncbi. A and B are paths of predictions, or archived
    rows such as bb/svm, with all their seeds.
    """
    from biorepro.comparison import Comparison

    comparison = Comparison.of(gold, a, b, task, Reading(form, skip_mismatches), ignore_types)
    if as_json:
        streams.print_json(comparison.data())
    else:
        streams.print_sheets([comparison.sheet()])


COMMANDS = [score, compare]
