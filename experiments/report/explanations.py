"""Why one claim got its verdict, as headed paragraphs for the terminal and for the report."""

from collections.abc import Iterator
from typing import NamedTuple

from experiments.analysis import rules, summaries
from experiments.analysis.claims import Claim, row_and_part
from experiments.analysis.evidence import Evidence
from experiments.analysis.statistics import LEVEL, METRICS
from experiments.analysis.verdicts import Answer, Other, Verdict
from experiments.report import figures
from experiments.report.study import Study

_SPLITS = {"cv": "five-fold cross-validation", "dev": "the dev set", "test": "the test set"}
_METRICS = {"f1": "F"}


class Section(NamedTuple):
    heading: str
    lines: list[str]


def explain(study: Study, verdict: Verdict) -> list[Section]:
    claim, found = verdict.claim, verdict.evidence
    deviations = (d for d in study.claims.deviations if d.bears_on(claim))
    sections = [
        Section("The claim", [_claim(study, claim)]),
        Section(f"{study.whose.capitalize()} rows", list(_rows(claim, found)) if found else []),
        Section("On these documents", list(_answer(claim, verdict.here))),
        Section("In general", [] if verdict.here.missing else list(_in_general(verdict))),
        Section("Evidence from other data", list(_others(claim, verdict.elsewhere))),
        Section("The rule", [] if verdict.here.missing else list(_rule(claim))),
        Section("What it depends on", list(_dependence(verdict))),
        Section("Deviations that bear on it", [f"{d.part}: {d.ours}" for d in deviations]),
        Section("To repeat it", list(_commands(study, verdict))),
    ]
    return [section for section in sections if section.lines]


def _claim(study: Study, claim: Claim) -> str:
    text = f"{study.paper_names()[claim.paper]}, {claim.section}: {claim.says}."
    if claim.kind == "beats":
        text += f" {claim.system} scored {claim.figure:g}."
    elif figure := figures.claimed(claim):
        text += f" The paper's figure is {figure}."
    return f"{text} It is a primary claim." if claim.primary else text


def _rows(claim: Claim, found: Evidence) -> Iterator[str]:
    metric = _METRICS.get(claim.metric, claim.metric)
    for (row, runs), name in zip(found.sides, (claim.a, claim.b), strict=False):
        _, part = row_and_part(name)
        values = summaries.sample(runs, claim.metric, part).runs
        where = f"{row.experiment.about_corpus.title}, {_SPLITS[row.experiment.scored_on]}"
        figure = f"{metric} {values.mean():.2f}"
        if len(values) > 1:
            figure += f" ± {values.std(ddof=1):.2f} over {len(values)} seeds"
        if claim.beyond:
            other = summaries.sample(runs, claim.metric, claim.beyond).runs.mean()
            figure += f', against {other:.2f} for "{claim.beyond}"'
        yield f"{row.system}{f' ({part})' if part else ''}, {row.id}, on {where}: {figure}."
    if found.sides[0].row.id != row_and_part(claim.a)[0]:
        yield f"The design judges this on {claim.a} and {claim.b}; these rows stand in for them."


def _measured(claim: Claim, answer: Answer) -> str:
    value = figures.measured(claim, answer.value)
    if not answer.interval:
        return value
    return f"{value}, with a 95% interval of {figures.interval(answer.interval, claim.compares)}"


def _answer(claim: Claim, answer: Answer) -> Iterator[str]:
    if answer.missing:
        yield f"Not checkable: it needs {answer.missing}."
        if answer.value is not None:
            yield f"The nearest figure is {_measured(claim, answer)}."
        if answer.prediction and claim.kind == "score":
            bounds = figures.interval(answer.prediction)
            yield f"One run, on a test set like the paper's, would lie in {bounds} 19 times in 20."
        return
    yield f"{answer.verdict.capitalize()}: {rules.MEANINGS[answer.verdict]}."
    yield f"The {'difference' if claim.compares else 'figure'} is {_measured(claim, answer)}."
    if answer.prediction and claim.figure is not None and claim.kind != "beats":
        bounds = figures.interval(answer.prediction, claim.compares)
        runs = "One run of each system" if claim.b else "One run"
        yield f"{runs}, as in the paper, would give a figure in {bounds} 19 times in 20."
    if answer.p is not None and answer.level is not None:
        holm = ", by Holm's correction" if answer.level < LEVEL else ""
        yield f"The p-value is {answer.p:.2g}; a verdict needs it under {answer.level:.2g}{holm}."
    if answer.needs:
        yield f"To settle it would take {answer.needs}."


def _in_general(verdict: Verdict) -> Iterator[str]:
    if verdict.claim.kind == "description":
        return
    yield from _answer(verdict.claim, verdict.general)
    if verdict.elsewhere:
        yield "This takes in the other data below, weighted by their number of articles."


def _others(claim: Claim, others: list[Other]) -> Iterator[str]:
    for name, answer, found in others:
        seeds = f" ({found.seeds} seeds)" if found.seeds and found.seeds > 1 else ""
        yield f"{name[0].upper()}{name[1:]}{seeds}: {answer.verdict}; {_measured(claim, answer)}."


def _rule(claim: Claim) -> Iterator[str]:
    margin = f"{rules.margin(claim):g}{'%' if claim.relative else ''}"
    side = "above" if rules.direction(claim) > 0 else "below"
    if claim.kind == "description":
        yield f"Confirmed if the figure is within {margin} of the paper's; otherwise contradicted."
    elif claim.kind == "score":
        yield "Compatible if the paper's score lies in the range of one run; otherwise not."
    elif claim.kind == "same":
        yield f"Confirmed if the interval lies within ±{margin}, contradicted if wholly outside."
    elif claim.kind == "no-better":
        yield f"Confirmed if the interval lies under {margin}, and contradicted if over it."
    else:
        yield f"Confirmed if the interval lies {side} 0, and contradicted if on the other side."
        if claim.kind == "difference" and claim.figure:
            yield "Smaller if confirmed, but the paper's figure is beyond the range of single runs."
        if claim.metric in METRICS:
            yield f"Negligible if it is neither, and the interval lies within ±{margin}."
    if claim.kind != "description":
        yield "On these documents only the seeds vary; in general the documents do too."


def _dependence(verdict: Verdict) -> Iterator[str]:
    if verdict.depends_on:
        yield f"The verdict depends on {figures.listed(verdict.depends_on)}."
    elif verdict.readings:
        yield "No other reading of the paper that was run turns the verdict."
    if verdict.readings:
        yield "With each open choice made otherwise:"
        yield from _others(verdict.claim, verdict.readings)
    if heavy := verdict.heavy_document:
        name, share = heavy
        yield f"One document, {name}, carries {share:.0%} of the variance over documents."


def _commands(study: Study, verdict: Verdict) -> Iterator[str]:
    """Train the smallest tables that hold the rows, and then judge those runs."""
    claim = verdict.claim
    wanted = {row_and_part(name)[0] for name in (claim.a, claim.b) if name}
    if not wanted:
        return
    held = {
        name: {row.id for row in table.rows}
        for name, table in study.every_table.items()
        if not table.seeds
    }
    names = []
    while wanted:
        names.append(min(held, key=lambda name: (-len(held[name] & wanted), len(held[name]))))
        wanted -= held[names[-1]]
    yield f"biorepro table {' '.join(names)}"
    yield f"biorepro claims {claim.id} --fresh"
    if claim.readings or claim.elsewhere:
        yield "`make sensitivity` trains the other readings, and `make replicate` the other data."
