"""Training the tables, and archiving their runs."""

from pathlib import Path

import click

from experiments import commands

_NAMES = click.Choice(
    [
        "table1",
        "table2",
        "table3",
        "settings",
        *(f"ner-table{n}" for n in range(1, 9)),
        "ablation",
        "tuned",
        "tuned-relations",
        "tuned-entities",
        "all",
    ]
)
_names = click.argument("names", metavar="NAME...", nargs=-1, required=True, type=_NAMES)
_seeds = click.option(
    "--seeds", type=click.IntRange(1, 1000), help="Runs a row [30 for paper 1, 5 for paper 2]."
)
_jobs = click.option(
    "--jobs", type=click.IntRange(1), help="Runs at a time [one a core; under JAX, one]."
)


@click.command()
@_names
@_seeds
@_jobs
@click.option("--archived", is_flag=True, help="Print the archived runs, and train nothing.")
@click.option("--demo", is_flag=True, help="Use the bundled sample in place of the corpora.")
@click.option(
    "--slurm", metavar="PARTITION", is_eager=True, help="Send the runs to this Slurm partition."
)
@commands.i2b2_option
@commands.vectors_option
@commands.claims_option
@commands.device_option
@commands.form_option
@commands.json_option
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
    Finished runs are cached, so an interrupted table resumes.
    """
    from experiments import archive, claims, manifest, records, runner, summaries
    from experiments.progress import say
    from experiments.report.tables import Layout

    known = claims.load(extra_claims)
    chosen = [t for t in manifest.select(names, manifest.Options(demo, i2b2, vectors)) if t.rows]
    if all(table.layout == "neighbours" for table in chosen):  # It shows seed 0 alone.
        seeds = 1
    runs = records.runs_of(manifest.experiments(chosen), seeds)
    results = archive.load(runs) if archived else runner.complete(runs, jobs, slurm)
    agreement = {
        row.id: summaries.agreement(
            summaries.records_of(row.experiment, results), archive.present(row.experiment)
        )
        for table in chosen
        for row in table.rows
        if not (archived or demo)
    }
    layouts = [Layout(table, results, known, agreement) for table in chosen]
    if archived:
        say("These are the archived runs; nothing was trained.")
    if as_json or form == "json":
        data = [layout.data() for layout in layouts]
        rows = [row for table in data for row in table["rows"]]
        whole = data[0] if len(data) == 1 else {"rows": rows, "tables": data}
        commands.print_json(whole | {"archived": archived})
    else:
        commands.print_sheets((sheet for layout in layouts for sheet in layout.sheets()), form)


@click.command("archive")
@_names
@click.option("--results", type=commands.NEW, help="The archive [experiments/results].")
def archive_runs(names: tuple[str, ...], results: Path | None) -> None:
    """Copy a table's finished runs from the cache into the archive."""
    from experiments import archive, manifest, records, runner

    runs = records.runs_of(manifest.experiments(manifest.select(names, manifest.Options())))
    if missing := runner.pending(runs):
        raise click.ClickException(
            f"{len(missing)} runs are not in the cache, such as {missing[0]}; "
            f"run `biorepro table {' '.join(names)}` first"
        )
    archive.add(runs, results or archive.FOLDER)
    click.echo(f"Archived {len(runs)} runs in {results or archive.FOLDER}")


@click.command()
@click.option("--out", type=commands.NEW_FILE, default="out/BB-event-test.zip", show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
def submission(out: Path, seed: int) -> None:
    """Train BGRU+Attention on train and dev, and write the test predictions as the task's zip."""
    from experiments.corpora import bb
    from experiments.submission import write_submission

    train = bb.with_gdep_parses("train") + bb.with_gdep_parses("dev")
    test = bb.with_gdep_parses("test")
    events = write_submission(train, test, seed, out)
    click.echo(f"Wrote {events} events for {len(test)} documents to {out}")


COMMANDS = [table, archive_runs, submission]
