"""`biorepro report`: one HTML page that needs nothing but itself."""

from collections.abc import Iterator
from importlib import metadata
from typing import Any

import jinja2

from experiments import summaries
from experiments.downloads import Unavailable
from experiments.manifest import CORPORA, Row
from experiments.report import examples, findings, plots
from experiments.study import Study
from experiments.tasks.relations import Network

_TASKS = {"bb": "Bacteria", "disease": "Diseases", "drug": "Drugs"}


def _differences(study: Study) -> Iterator[str]:
    for task, title in _TASKS.items():
        yield plots.differences(
            [v for v in plots.comparisons(study.verdicts) if v.claim.a.startswith(task)], title
        )


def _seeds(study: Study) -> Iterator[str]:
    layout = study.layout("table1")

    def plot(rows: list[Row], title: str, split: str) -> str:
        drawn = []
        for row in {row.id: row for row in rows}.values():
            paper = layout.paper_score(row)
            drawn.append(
                (
                    row.system,
                    summaries.sample(study.rows[row.id]).runs,
                    paper.figure if paper else None,
                )
            )
        return plots.seeds(drawn, title, f"F on {split}")

    tables = study.tables
    yield plot(
        tables["table1"].rows[:4] + tables["table2"].rows[1:2] + tables["table3"].rows[1:2],
        "BB-event, Tables 1 to 3",
        "dev",
    )
    yield plot(
        [row for row in tables["settings"].rows if not row.id.endswith("-cv")],
        "BB-event, smaller claims",
        "dev",
    )
    taggers = [
        row for name in ("ner-table2", "ner-table5", "ner-table7") for row in tables[name].rows
    ]
    for corpus in dict.fromkeys(row.experiment.corpus for row in taggers):
        yield plot(
            [row for row in taggers if row.experiment.corpus == corpus], CORPORA[corpus], "test"
        )


def _quotations(study: Study) -> dict[str, Any]:
    """These come from the user's copy of each corpus, where there is one."""
    found: dict[str, Any] = {"paths": [], "mistakes": {}, "absent": []}
    for row in study.main_rows:
        experiment, record, corpus = (
            row.experiment,
            study.rows[row.id][0],
            CORPORA[row.experiment.corpus],
        )
        try:
            documents = experiment.gold()
        except Unavailable:
            found["absent"].append(corpus)
            continue
        if isinstance(experiment, Network):
            found["paths"] = list(examples.attention(documents, record, experiment.settings))
            found["mistakes"][corpus] = list(examples.event_mistakes(documents, record))
        else:
            found["mistakes"][corpus] = list(examples.entity_mistakes(documents, record))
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
        summary=[findings.tally(study.verdicts), findings.headline(study)],
        verdicts=findings.details(study.verdicts),
        tables=[sheet for name in study.tables for sheet in study.layout(name).sheets()],
        seeds=list(_seeds(study)),
        differences=list(_differences(study)),
        curves=[
            plots.curves(study.rows[row.id], f"{row.system}, {CORPORA[row.experiment.corpus]}")
            for row in study.main_rows
        ],
        selection=findings.selection(study),
        **_quotations(study),
    )
