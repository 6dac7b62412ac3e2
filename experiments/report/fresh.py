"""Training tables afresh, and comparing each of their rows with the archive."""

from collections.abc import Sequence
from typing import NamedTuple

from experiments.analysis import summaries
from experiments.analysis.claims import Claims
from experiments.analysis.manifest import Table
from experiments.report.board import Board
from experiments.report.views import View
from experiments.runs import runner
from experiments.runs.archive import Archive
from experiments.runs.records import Run
from preprocessing.messages import say


class Trained(NamedTuple):
    """If the user `stopped` the training, the views have the seeds that every row had finished."""

    views: list[View]
    stopped: bool


def train(
    tables: Sequence[Table],
    runs: Sequence[Run],
    claims: Claims,
    jobs: int | None,
    slurm: str | None,
) -> Trained:
    """Do the runs that the cache lacks, and return each table's view of them."""
    board = Board(tables, runs)
    try:
        results = runner.complete(runs, jobs, slurm, board)
    except KeyboardInterrupt:
        if not (whole := board.whole_seeds()):
            raise
        say(f"Stopped. The tables have each row's first {whole} seeds; a rerun resumes.")
        results = runner.cached(run for run in runs if run.seed < whole)
        return Trained(_views(tables, results, claims), stopped=True)
    return Trained(_views(tables, results, claims), stopped=False)


def _views(tables: Sequence[Table], results: summaries.Results, claims: Claims) -> list[View]:
    agreement = {
        row.id: summaries.agreement(
            summaries.records_of(row.experiment, results), Archive.at().present(row.experiment)
        )
        for table in tables
        for row in table.rows
        if not row.experiment.about_corpus.invented
    }
    return [table.view(table, results, claims, agreement) for table in tables]
