"""Filling an archive, and writing runs' predictions."""

from pathlib import Path

import click

from biorepro.cli import options
from preprocessing import outputs


@options.command("archive")
@options.table_names
@click.option("--results", type=options.NEW, help="The archive [this checkout's].")
@click.option("--complete", is_flag=True, help="Train and add the planned runs that it lacks.")
@options.runs_at_a_time
@options.slurm
@options.device
def archive_runs(
    names: tuple[str, ...],
    results: Path | None,
    complete: bool,
    jobs: int | None,
    slurm: str | None,
) -> None:
    """Copy a table's finished runs from the cache into an archive."""
    from experiments import papers
    from experiments.analysis import manifest
    from experiments.runs import archiving
    from experiments.runs.archive import Archive

    if not complete and (jobs or slurm):
        raise click.UsageError("--jobs and --slurm are for training; add --complete")
    archive = Archive.at(results)
    outputs.check_writable(archive.folder)
    experiments = manifest.experiments(papers.select(names))
    if complete:
        added = archiving.complete(archive, experiments, jobs, slurm)
    else:
        added = archiving.copy(archive, experiments)
    click.echo(f"Archived {added} runs in {archive.folder}")


@options.command()
@click.argument("row")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@options.to("by --out's ending, or jsonl")
@options.out()
@options.force
def export(row: str, seed: int, to: str | None, out: Path | None, force: bool) -> None:
    """Write an archived run's predictions, with the text of the documents that it was scored on.

    ROW is such as bb/bgru-attention or ncbi/cwblstm.
    """
    from biorepro.archived import ArchivedRow
    from preprocessing.formats import writing
    from preprocessing.ledger import Ledger

    form = writing.choose_format(to or (None if out else "jsonl"), out)
    with Ledger() as ledger:
        writing.write(ArchivedRow.named(row).predictions(seed), form, out, ledger, force)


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


COMMANDS = [archive_runs, export, submission]
