"""Training tables afresh, and comparing each of their rows with the archive."""

from collections.abc import Sequence

from experiments.analysis import summaries
from experiments.analysis.claims import Claims
from experiments.analysis.manifest import Table
from experiments.report.views import View
from experiments.runs import runner
from experiments.runs.archive import Archive
from experiments.runs.records import Run


def train(
    tables: Sequence[Table],
    runs: Sequence[Run],
    claims: Claims,
    jobs: int | None,
    slurm: str | None,
) -> list[View]:
    """Do the runs that the cache lacks, and return each table's view of them."""
    results = runner.complete(runs, jobs, slurm)
    agreement = {
        row.id: summaries.agreement(
            summaries.records_of(row.experiment, results), Archive.at().present(row.experiment)
        )
        for table in tables
        for row in table.rows
        if not row.experiment.about_corpus.invented
    }
    return [table.view(table, results, claims, agreement) for table in tables]
