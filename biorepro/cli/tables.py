"""Training the tables, and archiving their runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from biorepro.cli import options, streams
from preprocessing import outputs
from preprocessing.messages import say

if TYPE_CHECKING:
    from experiments.corpora.own import OwnFiles
    from experiments.report.changes import Effect
    from experiments.report.views import View

_names = click.argument("names", metavar="NAME...", nargs=-1, required=True)
_jobs = click.option(
    "--jobs", type=click.IntRange(1), help="Runs at a time [one a core; under JAX, one]."
)
_slurm = click.option(
    "--slurm", metavar="PARTITION", is_eager=True, help="Send the runs to this Slurm partition."
)
_SPLIT = click.Path(exists=True, resolve_path=True, path_type=Path)


def _own_files(train: Path | None, test: Path | None, **others: Any) -> "OwnFiles | None":
    from experiments.corpora.own import OwnFiles

    if train and test:
        return OwnFiles(train=train, test=test, **others)
    if train or test or any(others.values()):
        raise click.UsageError("a corpus of your own needs both --train and --test")
    return None


def _print(views: "list[View]", effect: "Effect | None", form: str, archived: bool) -> None:
    if form == "json":
        data = [view.data() for view in views]
        rows = [row for each in data for row in each["rows"]]
        whole = data[0] if len(data) == 1 else {"rows": rows, "tables": data}
        changes = {"changes": effect.data()} if effect else {}
        streams.print_json(whole | changes | {"archived": archived})
    elif form == "csv":
        beside = effect.tidy() if effect else {}
        lines = (line for view in views for line in view.tidy())
        streams.print_csv([line | beside.get(line.get("row", ""), {}) for line in lines])
    else:
        sheets = [sheet for view in views for sheet in view.sheets()]
        streams.print_sheets([*sheets, *(effect.sheets() if effect else [])], form)


@options.command()
@_names
@click.option(
    "--seeds", type=click.IntRange(1, 1000), help="Runs a row [30 for paper 1, 5 for paper 2]."
)
@click.option("--all-seeds", is_flag=True, help="As many runs of each row as the archive has.")
@options.changes
@click.option("--train", type=_SPLIT, help="Your own corpus to train on, in place of the paper's.")
@click.option("--dev", type=_SPLIT, help="Its dev set, which picks a tagger's epoch.")
@click.option("--test", type=_SPLIT, help="Its test set.")
@click.option("--from", "source_form", type=options.FORMATS, help="Its format [by each ending].")
@options.skip_mismatches
@_jobs
@click.option("--archived", is_flag=True, help="Print the archived runs, and train nothing.")
@click.option("--demo", is_flag=True, help="Use the bundled sample in place of the corpora.")
@_slurm
@options.i2b2
@options.vectors
@options.claims
@options.device
@options.table_format
@options.as_json
def table(
    names: tuple[str, ...],
    seeds: int | None,
    all_seeds: bool,
    changes: dict[str, str],
    jobs: int | None,
    archived: bool,
    demo: bool,
    slurm: str | None,
    i2b2: Path | None,
    vectors: str | None,
    extra_claims: Path | None,
    form: str,
    as_json: bool,
    source_form: str | None,
    **corpus: Any,
) -> None:
    """Train a table's rows, and print it.

    NAME is table1, table2, table3, settings, ner-table1 to ner-table8, ablation, cross-validation,
    sensitivity, replicate, tuned or all. Finished runs are cached, so an interrupted table
    resumes. Ctrl-C prints the seeds that every row has finished.
    """
    from experiments import papers
    from experiments.analysis import manifest, summaries
    from experiments.report import changes as changing
    from experiments.report import fresh
    from experiments.runs.archive import Archive

    own = _own_files(form=source_form, **corpus)
    other_data = {"--demo": demo, "--i2b2": i2b2, "--train": own}
    other_runs = other_data | {"--vectors": vectors, "--set": changes}
    options.refuse_together("--archived", archived, other_runs | {"--slurm": slurm})
    options.refuse_together("--all-seeds", all_seeds, other_runs | {"--seeds": seeds})
    options.refuse_together("--demo", demo, {"--i2b2": i2b2, "--train": own})
    options.refuse_together("--train", own, {"--i2b2": i2b2})
    claims = papers.load_claims(extra_claims)
    usual = papers.select(names, manifest.Options(demo, i2b2, vectors, own))
    if i2b2 and not any(row.experiment.about_corpus.private for t in usual for row in t.rows):
        raise click.UsageError(
            f"--i2b2 would have no effect: {' '.join(names)} has no clinical row"
        )
    form = "json" if as_json else form
    chosen = changing.apply(usual, changes) if changes else usual
    runs = papers.runs_of(chosen, seeds)
    if archived or all_seeds:
        stored = Archive.at().load(manifest.experiments(chosen))
        runs = sorted(stored, key=lambda run: run.seed)
    if archived:
        results = summaries.grouped({r: stored[r] for r in runs if not seeds or r.seed < seeds})
        say("These are the archived runs; nothing was trained.")
        _print([each.view(each, results, claims) for each in chosen], None, form, archived)
        return
    trained = fresh.train(chosen, runs, jobs, slurm)
    effect = changing.Effect(usual, chosen, trained.results, claims) if changes else None
    _print(fresh.views(chosen, trained.results, claims), effect, form, archived)
    if trained.stopped:
        raise click.Abort


@options.command("settings")
@click.argument("names", metavar="[NAME]...", nargs=-1)
@options.table_format
def list_settings(names: tuple[str, ...], form: str) -> None:
    """List the keys of --set, with their usual and their possible values.

    NAME is tagger, relations or svm.
    """
    from experiments.report import keys

    if form in ("csv", "json"):
        (streams.print_csv if form == "csv" else streams.print_json)(keys.tidy(names))
    else:
        streams.print_sheets(keys.sheets(names), form)


@options.command("archive")
@_names
@click.option("--results", type=options.NEW, help="The archive [this checkout's].")
@click.option("--complete", is_flag=True, help="Train and add the planned runs that it lacks.")
@_jobs
@_slurm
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


COMMANDS = [table, list_settings, archive_runs, export, submission]
