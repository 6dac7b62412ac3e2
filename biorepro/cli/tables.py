"""Training the tables, and archiving their runs."""

from pathlib import Path

import click

from biorepro.cli import options, streams
from preprocessing import outputs
from preprocessing.messages import say

_names = click.argument("names", metavar="NAME...", nargs=-1, required=True)


def _refuse_together(flag: str, others: dict[str, object]) -> None:
    if given := [name for name, value in others.items() if value]:
        raise click.UsageError(f"{given[0]} would have no effect with {flag}; leave one out")


@options.command()
@_names
@click.option(
    "--seeds", type=click.IntRange(1, 1000), help="Runs a row [30 for paper 1, 5 for paper 2]."
)
@click.option("--jobs", type=click.IntRange(1), help="Runs at a time [one a core; under JAX, one].")
@click.option("--archived", is_flag=True, help="Print the archived runs, and train nothing.")
@click.option("--demo", is_flag=True, help="Use the bundled sample in place of the corpora.")
@click.option(
    "--slurm", metavar="PARTITION", is_eager=True, help="Send the runs to this Slurm partition."
)
@options.i2b2
@options.vectors
@options.claims
@options.device
@options.table_format
@options.as_json
def table(
    names: tuple[str, ...],
    seeds: int | None,
    jobs: int | None,
    archived: bool,
    demo: bool,
    slurm: str | None,
    i2b2: Path | None,
    vectors: str | None,
    extra_claims: Path | None,
    form: str,
    as_json: bool,
) -> None:
    """Train a table's rows, and print it.

    NAME is table1, table2, table3, settings, ner-table1 to ner-table8, ablation, tuned or all.
    Finished runs are cached, so an interrupted table resumes. Ctrl-C prints the seeds that
    every row has finished.
    """
    from experiments import papers
    from experiments.analysis.manifest import Options
    from experiments.report import fresh
    from experiments.runs.archive import Archive

    if archived:
        _refuse_together(
            "--archived", {"--demo": demo, "--i2b2": i2b2, "--vectors": vectors, "--slurm": slurm}
        )
    if demo:
        _refuse_together("--demo", {"--i2b2": i2b2})
    claims = papers.load_claims(extra_claims)
    chosen = papers.select(names, Options(demo, i2b2, vectors))
    if i2b2 and not any(row.experiment.about_corpus.private for t in chosen for row in t.rows):
        raise click.UsageError(
            f"--i2b2 would have no effect: {' '.join(names)} has no clinical row"
        )
    runs = papers.runs_of(chosen, seeds)
    stopped = False
    if archived:
        results = Archive.at().load(runs)
        views = [each.view(each, results, claims) for each in chosen]
        say("These are the archived runs; nothing was trained.")
    else:
        views, stopped = fresh.train(chosen, runs, claims, jobs, slurm)
    if as_json or form == "json":
        data = [view.data() for view in views]
        rows = [row for each in data for row in each["rows"]]
        whole = data[0] if len(data) == 1 else {"rows": rows, "tables": data}
        streams.print_json(whole | {"archived": archived})
    else:
        streams.print_sheets((sheet for view in views for sheet in view.sheets()), form)
    if stopped:
        raise click.Abort


@options.command("archive")
@_names
@click.option("--results", type=options.NEW, help="The archive [this checkout's].")
def archive_runs(names: tuple[str, ...], results: Path | None) -> None:
    """Copy a table's finished runs from the cache into the archive."""
    from experiments import papers
    from experiments.runs import runner
    from experiments.runs.archive import Archive

    archive = Archive.at(results)
    outputs.check_writable(archive.folder)
    runs = papers.runs_of(papers.select(names))
    if missing := runner.pending(runs):
        raise click.ClickException(
            f"{len(missing)} runs are not in the cache, such as {missing[0]}; "
            f"run `biorepro table {' '.join(names)}` first"
        )
    archive.add(runner.cached(runs))
    click.echo(f"Archived {len(runs)} runs in {archive.folder}")


@options.command()
@click.option("--out", type=options.NEW_FILE, default="out/BB-event-test.zip", show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@options.device
def submission(out: Path, seed: int) -> None:
    """Train BGRU+Attention on train and dev, and write the test predictions as the task's zip."""
    from experiments.corpora import bb
    from experiments.papers.bgru.submission import write_submission

    outputs.check_writable(out)
    outputs.check_kind(out, outputs.ZIP)
    train = bb.with_gdep_parses("train") + bb.with_gdep_parses("dev")
    test = bb.with_gdep_parses("test")
    events = write_submission(train, test, seed, out)
    click.echo(f"Wrote {events} events for {len(test)} documents to {out}")


COMMANDS = [table, archive_runs, submission]
