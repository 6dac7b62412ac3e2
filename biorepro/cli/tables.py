"""Training the tables, with their usual settings or others."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from biorepro.cli import options, streams
from preprocessing.messages import say

if TYPE_CHECKING:
    from experiments.corpora.own import OwnFiles
    from experiments.report.changes import Effect
    from experiments.report.views import View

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
@options.table_names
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
@options.runs_at_a_time
@click.option("--archived", is_flag=True, help="Print the archived runs, and train nothing.")
@click.option("--demo", is_flag=True, help="Use the bundled sample in place of the corpora.")
@options.slurm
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


COMMANDS = [table, list_settings]
