"""`biorepro report`: one HTML page that needs nothing but itself."""

from collections.abc import Iterator
from importlib import metadata
from typing import Any

import jinja2

from experiments.analysis import summaries
from experiments.corpora.downloads import Unavailable
from experiments.report import findings, plots
from experiments.report.study import Study


def _differences(study: Study) -> Iterator[str]:
    compared = plots.comparisons(study.verdicts)
    for paper in study.papers:
        for task, title in paper.tasks.items():
            if own := [v for v in compared if v.claim.a.startswith(f"{task}/")]:
                yield plots.differences(own, title)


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
                (row.system, summaries.sample(study.rows[row.id]).runs, papers_scores.get(row.id))
                for row in {row.id: row for row in rows}.values()
            ]
            if drawn:
                yield plots.seeds(drawn, title, f"F on {rows[0].experiment.scored_on}")


def _curves(study: Study) -> Iterator[str]:
    for row in study.rows_where(lambda row: row.main):
        yield plots.curves(study.rows[row.id], f"{row.system}, {row.experiment.about_corpus.title}")


def _quotations(study: Study) -> dict[str, Any]:
    """Of seed 0. These come from the user's copy of each corpus, where there is one."""
    found: dict[str, Any] = {"paths": [], "mistakes": {}, "absent": []}
    for paper in study.papers:
        for row in study.main_rows(paper):
            corpus, record = row.experiment.about_corpus.title, study.rows[row.id][0]
            try:
                found["mistakes"][corpus] = list(paper.mistakes(row.experiment, record))
            except Unavailable:
                found["absent"].append(corpus)
                continue
            if paper.attention:
                found["paths"] += paper.attention(row.experiment, record)
    return found


def render(study: Study) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("experiments.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return environment.get_template("report.html").render(
        version=metadata.version("biorepro"),
        runs=len(study.results),
        summary=[findings.tally(study), findings.headline(study)],
        verdicts=findings.details(study),
        tables=[sheet for name in study.tables for sheet in study.view(name).sheets()],
        seeds=list(_seeds(study)),
        differences=list(_differences(study)),
        curves=list(_curves(study)),
        selection=findings.selection(study),
        **_quotations(study),
    )
