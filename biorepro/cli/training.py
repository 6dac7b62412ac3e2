"""Training a model on a user's corpus."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from biorepro.cli import options, streams
from biorepro.sources import Reading
from preprocessing import files, outputs
from preprocessing.messages import say


@click.group(cls=options.Group)
def train() -> None:
    """Train a model on your own corpus, in any readable format.

    Without --dev, a fifth of TRAIN picks the epoch, and the model is then trained on all of it.
    With --test, each of --seeds models is scored there, and --out keeps the first.
    """


def _shared_options(epochs: str, what: str) -> Callable[[Callable[..., None]], Any]:
    def decorate(command: Callable[..., None]) -> Any:
        for option in (
            options.as_json,
            options.device,
            options.skip_mismatches,
            options.source_format,
            click.option(
                "--mistakes",
                type=options.NEW_FILE,
                help="With --test, the page of the first seed's mistakes [out/mistakes.html].",
            ),
            click.option("--seeds", type=click.IntRange(1, 1000), help="Models to test [1]."),
            click.option(
                "--test", type=options.EXISTING, help="Scored, and used for nothing else."
            ),
            click.option("--out", type=options.NEW_FILE, metavar="MODEL"),
            click.option("--seed", type=click.IntRange(0), default=0, show_default=True),
            options.changes,
            click.option("--epochs", type=click.IntRange(1), help=f"At most [{epochs}]."),
            click.option("--types", metavar="A,B", default="", help=f"The {what} to learn [all]."),
            click.option(
                "--preset",
                type=click.Choice(["paper", "tuned"]),
                help="The paper's model, or our better and slower one [paper].",
            ),
            click.option("--dev", type=options.EXISTING, help="Picks the epoch."),
            click.argument("corpus", metavar="TRAIN", type=options.EXISTING),
        ):
            command = option(command)
        return command

    return decorate


def _train(
    task: Any,
    out: Path | None,
    test: Path | None,
    seeds: int | None,
    mistakes: Path | None,
    as_json: bool,
    **others: Any,
) -> None:
    from biorepro import training

    if not test and (seeds or mistakes):
        raise click.UsageError("--seeds and --mistakes are of a test set; give --test")
    if not (test or out):
        raise click.UsageError("give --out to keep the model, or --test to score it")
    if test:
        mistakes = mistakes or Path("out/mistakes.html")
        inputs = [path for path in (others["corpus"], others["dev"], test) if path]
        for path in filter(None, (out, mistakes)):
            outputs.check_apart(path, inputs, force=True)
        outputs.check_writable(mistakes)
        outputs.check_kind(mistakes, outputs.PAGE)
    plan = training.plan(task, _request(out, **others))
    if others["preset"] is None:
        say("This is the paper preset. `--preset tuned` is slower, and usually scores higher.")
    if test and mistakes:
        _test(plan, test, seeds or 1, mistakes, as_json)
        return
    trained = plan.train(plan.request.seed)
    plan.keep(trained)
    if as_json:
        figures = {"epoch": trained.epoch, "f1": trained.f1, "scored_on": trained.scored_on}
        streams.print_json({"model": str(out)} | figures)
    else:
        click.echo(f"Wrote {out}: {trained}")


def _request(
    out: Path | None,
    types: str,
    form: str | None,
    skip_mismatches: bool,
    preset: str | None,
    vectors: str | None = None,
    **others: Any,
) -> Any:
    from biorepro.training import Request

    return Request(
        out=out,
        preset=preset or "paper",
        types=frozenset(name.strip() for name in types.split(",") if name.strip()),
        vectors=Path(vectors) if vectors else None,
        reading=Reading(form, skip_mismatches),
        **others,
    )


def _test(plan: Any, test: Path, seeds: int, mistakes: Path, as_json: bool) -> None:
    from biorepro.evaluation import evaluate
    from experiments.report import page

    found = evaluate(plan, test, seeds)
    if as_json:
        streams.print_json(found.data() | {"mistakes": str(mistakes)})
    else:
        streams.print_sheets([found.sheet()])
    files.write(mistakes, page.of_mistakes(found.sheet(), {test.name: list(found.mistakes())}))
    say(f"Wrote {mistakes}, with the first seed's mistakes.")
    if plan.request.out:
        plan.keep(found.first)
        say(f"Wrote {plan.request.out}, the first seed's model.")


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
