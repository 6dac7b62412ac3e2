"""Which plots the report has."""

from collections.abc import Iterator

from experiments.analysis import summaries
from experiments.report import plots
from experiments.report.study import Study


def primary_claims(study: Study) -> Iterator[str]:
    for paper in study.papers:
        if own := [v for v in plots.drawable(study.verdicts_of(paper.number)) if v.claim.primary]:
            yield plots.differences(own, paper.name, paper.difference_unit)


def others(study: Study) -> list[tuple[str, str, list[str]]]:
    """Groups of plots, each with a heading and a note."""
    return [
        (
            "Every comparison",
            "A difference is in points, or relative where its label says (%).",
            list(_differences(study)),
        ),
        (
            "Every seed",
            "Paper 1's figures are on its test set, which is not what these runs are scored on.",
            list(_seeds(study)),
        ),
        (
            "Precision against recall",
            "Each curve pools a system's seeds, and lowers its threshold from left to right. "
            "Recall is of the related pairs within sentences.",
            list(_rankings(study)),
        ),
        (
            "Learning curves",
            "A line a seed. A dot marks the epoch chosen on dev.",
            list(_curves(study)),
        ),
    ]


def _differences(study: Study) -> Iterator[str]:
    for paper in study.papers:
        compared = plots.drawable(study.verdicts_of(paper.number))
        for task, title in paper.tasks.items():
            if own := [v for v in compared if v.claim.a.startswith(f"{task}/")]:
                yield plots.differences(own, title.capitalize(), "Difference")


def _seeds(study: Study) -> Iterator[str]:
    papers_scores = {
        row.id: claim.figure
        for name, table in study.tables.items()
        for row in table.rows
        if (claim := study.view(name).paper_score(row))
    }
    for paper in study.papers:
        for title, rows in paper.seed_plots(study.tables):
            drawn = [
                (row.system, summaries.sample(study.runs(row)).runs, papers_scores.get(row.id))
                for row in {row.id: row for row in rows}.values()
            ]
            if drawn:
                yield plots.seeds(drawn, title, "F")


def _rankings(study: Study) -> Iterator[str]:
    for name, table in study.tables.items():
        systems = {row.system: study.runs(row) for row in study.view(name).ranked_rows()}
        if systems:
            split = table.rows[0].experiment.scored_on.replace("cv", "cross-validated")
            yield plots.rankings(systems, f"{table.rows[0].experiment.about_corpus.title}, {split}")


def _curves(study: Study) -> Iterator[str]:
    for row in study.rows_where(lambda row: row.main):
        yield plots.curves(study.runs(row), f"{row.system}, {row.experiment.about_corpus.title}")
