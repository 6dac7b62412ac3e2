"""Scoring anyone's predictions."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from experiments import commands
from preprocessing.counts import Counts

if TYPE_CHECKING:
    from preprocessing.document import Document

_gold = click.argument("gold", type=commands.EXISTING)
_predictions = click.argument("predictions", type=commands.EXISTING)


@click.group()
def score() -> None:
    """Score predictions against gold annotations."""


def _show(title: str, overall: Counts, types: Mapping[str, Counts], as_json: bool) -> None:
    from experiments.report.sheets import Sheet

    if as_json:
        commands.print_json(
            overall.summary() | {"types": {k: c.summary() for k, c in types.items()}}
        )
        return
    rows = [
        [name, *(f"{x:.2f}" for x in (c.precision, c.recall, c.f1)), *map(str, c)]
        for name, c in [*types.items(), ("Overall", overall)]
    ]
    commands.print_sheets([Sheet(title, ["Type", "P", "R", "F", "TP", "FP", "FN"], rows)])


def _read(path: Path) -> list["Document"]:
    from preprocessing.formats import reading

    return list(reading.read(path))


def _entity_pairs(
    gold: list["Document"], gold_path: Path, predictions: Path, untyped: bool
) -> Iterator[Any]:
    from cwblstm import scorer

    if not any(document.entities for document in gold):
        raise click.ClickException(f"{gold_path}: holds no entity to score against")
    return scorer.pair_up(gold, _read(predictions), predictions, untyped)


def _count_events(gold: list["Document"], gold_path: Path, predictions: Path) -> list[Counts]:
    from bgru_attention import scorer

    if not any(map(scorer.events, gold)):
        raise click.ClickException(f"{gold_path}: holds no Lives_In event to score against")
    return list(map(scorer.count, gold, scorer.read_predictions(gold, predictions)))


@score.command()
@_gold
@_predictions
@commands.json_option
def bb(gold: Path, predictions: Path, as_json: bool) -> None:
    """The official score of BB-event. Both are folders or zips; PREDICTIONS holds .a2 files."""
    _show(
        "Lives_In events", Counts.total(_count_events(_read(gold), gold, predictions)), {}, as_json
    )


@score.command()
@click.argument("file", type=commands.EXISTING_FILE)
@commands.json_option
def conll(file: Path, as_json: bool) -> None:
    """What conlleval prints. A line of FILE ends with its gold and its predicted tag."""
    from cwblstm import conlleval

    result = conlleval.evaluate(conlleval.read(file))
    if as_json:
        types = {kind: counts.summary() for kind, counts in result.types.items()}
        extra = {"accuracy": result.accuracy, "tokens": result.tokens, "types": types}
        commands.print_json(result.overall.summary() | extra)
    else:
        click.echo(conlleval.render(result), nl=False)


_untyped = click.option(
    "--ignore-types", is_flag=True, help="Match on spans alone, as NCBI disease is scored."
)


@score.command()
@_gold
@_predictions
@_untyped
@commands.json_option
def entities(gold: Path, predictions: Path, ignore_types: bool, as_json: bool) -> None:
    """Strict match of span and type, for two corpora in any readable format."""
    from cwblstm import scorer

    types = scorer.count_by_type(_entity_pairs(_read(gold), gold, predictions, ignore_types))
    _show("Entities", Counts.total(types.values()), types, as_json)


@click.command()
@_gold
@click.argument("a", type=commands.EXISTING)
@click.argument("b", type=commands.EXISTING)
@click.option(
    "--task",
    type=click.Choice(["bb", "entities"]),
    help="What to score [bb if GOLD has Lives_In events].",
)
@_untyped
@commands.json_option
def compare(
    gold: Path, a: Path, b: Path, task: str | None, ignore_types: bool, as_json: bool
) -> None:
    """Test whether two systems' predictions, A and B, differ on GOLD's documents."""
    import numpy as np

    from bgru_attention.scorer import events
    from cwblstm import scorer
    from experiments import statistics
    from experiments.report.sheets import Sheet
    from experiments.report.tables import interval

    documents = _read(gold)
    task = task or ("bb" if any(map(events, documents)) else "entities")

    def counts(path: Path) -> list[Counts]:
        if task == "bb":
            return _count_events(documents, gold, path)
        return [scorer.count(*pair) for pair in _entity_pairs(documents, gold, path, ignore_types)]

    first, second = counts(a), counts(b)
    if len(first) < 2:
        raise click.ClickException(
            f"{gold}: the test resamples documents, so it needs more than one"
        )
    ours, theirs, of = np.array([first]), np.array([second]), statistics.Sample.of
    gaps = {m: statistics.difference(of(ours, m), of(theirs, m)) for m in statistics.METRICS}
    totals = {"a": Counts.total(first).summary(), "b": Counts.total(second).summary()}
    tests = {
        m: {"difference": g.value, "interval": g.interval, "p": g.p_differs()}
        for m, g in gaps.items()
    }
    if as_json:
        commands.print_json(
            {"task": task, "documents": len(first)} | totals | tests["f1"] | {"metrics": tests}
        )
        return
    rows = [
        [
            m,
            f"{totals['a'][m]:.2f}",
            f"{totals['b'][m]:.2f}",
            f"{g.value:+.2f}",
            interval(g.interval, "+"),
            f"{g.p_differs():.4f}",
        ]
        for m, g in gaps.items()
    ]
    title = (
        f"{'Lives_In events' if task == 'bb' else 'Entities'}, paired over {len(first)} documents"
    )
    note = "The interval covers the choice of documents. One run of each says nothing about seeds."
    commands.print_sheets(
        [Sheet(title, ["Metric", "A", "B", "A - B", "95% interval", "p"], rows, [note])]
    )


COMMANDS = [score, compare]
