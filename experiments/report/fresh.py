"""Training tables afresh, and comparing each of their rows with the archive."""

from collections.abc import Sequence
from typing import NamedTuple

from experiments.analysis import manifest, summaries
from experiments.analysis.claims import Claims
from experiments.analysis.manifest import Table
from experiments.report.board import Board
from experiments.report.views import View
from experiments.runs import runner
from experiments.runs.archive import Archive
from experiments.runs.records import Run
from preprocessing.messages import say


class Trained(NamedTuple):
    """If the user `stopped` the training, the results are the seeds that every row had finished."""

    results: summaries.Results
    stopped: bool


def train(
    tables: Sequence[Table], runs: Sequence[Run], jobs: int | None, slurm: str | None
) -> Trained:
    """Check that each row suits its corpus, and then do the runs that the cache lacks."""
    for experiment in manifest.experiments(tables):
        experiment.check()
    board = Board(tables, runs)
    try:
        return Trained(summaries.grouped(runner.complete(runs, jobs, slurm, board)), stopped=False)
    except KeyboardInterrupt:
        if not (whole := board.whole_seeds()):
            raise
        say(f"Stopped. The tables have each row's first {whole} seeds; a rerun resumes.")
        finished = runner.cached(run for run in runs if run.seed < whole)
        return Trained(summaries.grouped(finished), stopped=True)


def views(tables: Sequence[Table], results: summaries.Results, claims: Claims) -> list[View]:
    agreement = {
        row.id: summaries.agreement(results[row.experiment], Archive.at().present(row.experiment))
        for table in tables
        for row in table.rows
        if not (row.experiment.about_corpus.invented or row.experiment.about_corpus.private)
    }
    return [table.view(table, results, claims, agreement) for table in tables]
