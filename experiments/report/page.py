"""HTML pages that need nothing but themselves: the report, and a user's model's mistakes."""

from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata
from typing import Any

import jinja2

from experiments.analysis import rules
from experiments.corpora.downloads import Unavailable
from experiments.report import answers, findings
from experiments.report.explanations import explain
from experiments.report.quotations import Mistake
from experiments.report.sheets import Sheet
from experiments.report.study import Study


def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("experiments.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return environment.get_template(name)


def _claims(study: Study) -> Iterator[tuple[str, list[Any]]]:
    """Each paper's claims under three headings, each with its explanation."""
    for number, name in study.paper_names().items():
        groups: dict[str, list[Any]] = {
            "primary claims": [],
            "other claims": [],
            "not checkable": [],
        }
        for verdict in study.verdicts_of(number):
            group = "primary claims" if verdict.claim.primary else "other claims"
            group = "not checkable" if verdict.here.missing else group
            groups[group].append((verdict, explain(study, verdict)))
        yield from ((f"{name}: {group}", some) for group, some in groups.items() if some)


def _tables(study: Study) -> Iterator[tuple[Sheet, list[Sheet]]]:
    for name in study.tables:
        first, *others = study.view(name).sheets()
        yield first, others
    if (selection := findings.selection(study)).rows:
        yield selection, []


def _quotations(study: Study) -> dict[str, Any]:
    """Of seed 0. These come from the user's copy of each corpus, where there is one."""
    found: dict[str, Any] = {"paths": [], "mistakes": {}, "absent": []}
    for paper in study.papers:
        for row in study.main_rows(paper):
            corpus, record = row.experiment.about_corpus.title, study.runs(row)[0]
            try:
                found["mistakes"][corpus] = list(paper.mistakes(row.experiment, record))
            except Unavailable:
                found["absent"].append(corpus)
                continue
            if paper.attention and "attention" in record:
                found["paths"] += paper.attention(row.experiment, record)
    return found


def render(study: Study) -> str:
    from experiments.report import gallery

    return _template("report.html").render(
        version=metadata.version("biorepro"),
        answers=answers.answers(study),
        basis=answers.basis(study),
        forests=list(gallery.primary_claims(study)),
        meanings=rules.MEANINGS,
        tally=findings.tally(study),
        claims=list(_claims(study)),
        headline=findings.headline(study),
        tables=list(_tables(study)),
        plots=gallery.others(study),
        **_quotations(study),
    )


def of_mistakes(scores: Sheet, mistakes: Mapping[str, Sequence[Mistake]]) -> str:
    """`mistakes` are by corpus."""
    return _template("mistakes.html").render(scores=scores, mistakes=mistakes)
