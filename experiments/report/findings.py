"""Laying out the verdicts, and the diagnostic of selection on test."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from experiments import summaries
from experiments.manifest import CORPORA
from experiments.report.sheets import Sheet
from experiments.report.tables import claimed, interval, spread
from experiments.study import Study
from experiments.verdicts import KINDS, Verdict
from preprocessing.counts import Counts

PAPERS = {1: "Attention BGRU", 2: "CWBLSTM"}
_TUNED = {
    "tuned-relations": "Tuned: mostly a logistic regression",
    "tuned-entities": "Tuned: a CharCNN ensemble",
}


def tally(verdicts: Sequence[Verdict]) -> Sheet:
    rows = []
    for paper in sorted({verdict.claim.paper for verdict in verdicts}):
        own = [verdict for verdict in verdicts if verdict.claim.paper == paper]
        alone, together = Counter(v.verdict for v in own), Counter(v.corrected for v in own)
        cells = {
            kind.capitalize(): str(alone[kind])
            + f" ({together[kind]})" * (alone[kind] != together[kind])
            for kind in KINDS
        }
        sized = [v.figure_inside for v in own if v.figure_inside is not None]
        cells["Sizes outside our interval"] = f"{sized.count(False)} of {len(sized)}"
        rows.append({"Paper": PAPERS.get(paper, str(paper)), "Claims": str(len(own))} | cells)
    tested = sum(verdict.p is not None for verdict in verdicts)
    note = f"{tested} claims had a statistical test. In brackets: after Holm's correction."
    return Sheet.of("Verdicts", rows, [note])


def _ours(verdict: Verdict) -> str:
    claim, value = verdict.claim, verdict.value
    if value is None:
        return ""
    if isinstance(value, int):
        return str(value)
    unit = "%" if claim.relative else " s" if claim.metric == "seconds" else ""
    return f"{value:{'+' * bool(claim.b)}.2f}{unit}"


def _paper(verdict: Verdict) -> str:
    claim = verdict.claim
    margin = {"same": "within ±", "no-better": "under +", "description": "± "}.get(claim.kind)
    return claimed(claim) + (f" {margin}{claim.margin:g}" if margin and claim.margin else "")


def details(verdicts: Sequence[Verdict]) -> list[Sheet]:
    """For each paper, the claims that were checked, and those that could not be."""
    sheets = []
    for paper in sorted({verdict.claim.paper for verdict in verdicts}):
        own = [verdict for verdict in verdicts if verdict.claim.paper == paper]
        name = PAPERS.get(paper, f"Paper {paper}")
        checked = [_row(verdict) | _size(verdict) for verdict in own if not verdict.missing]
        legend = (
            "Inside: whether the paper's figure lies in our interval. One seed: how often a single "
            "run of each system shows a gap as large as the paper's."
        )
        sheets.append(Sheet.of(f"{name}: claims checked", checked, [legend]))
        reasons = list(dict.fromkeys(verdict.missing for verdict in own if verdict.missing))
        rest = [_row(v) | {"Needs": f"({reasons.index(v.missing) + 1})"} for v in own if v.missing]
        notes = [f"({number}) Needs {reason}." for number, reason in enumerate(reasons, 1)]
        sheets.append(Sheet.of(f"{name}: not checkable", rest, notes))
    return [sheet for sheet in sheets if sheet.rows]


def _row(verdict: Verdict) -> dict[str, str]:
    bounds = verdict.interval
    return {
        "Claim": verdict.claim.says,
        "Verdict": verdict.verdict * (not verdict.missing),
        "After Holm": verdict.corrected * (verdict.corrected != verdict.verdict),
        "Where": verdict.claim.section,
        "Paper": _paper(verdict),
        "Our nearest" if verdict.missing else "Ours": _ours(verdict),
        "Interval": interval(bounds, "+" * bool(verdict.claim.b)) if bounds else "",
    }


def _size(verdict: Verdict) -> dict[str, str]:
    share = verdict.single_seed_share
    return {
        "Inside": {True: "yes", False: "no", None: ""}[verdict.figure_inside],
        "One seed": "" if share is None else f"{share:.0%}",
    }


def headline(study: Study) -> Sheet:
    """Each paper's own model on each corpus, and then our tuned systems under their own names."""
    tuned = {
        row: name
        for table, name in _TUNED.items()
        if table in study.tables
        for row in study.tables[table].rows
        if row.against is None
    }
    rows = []
    for row in [*study.main_rows, *tuned]:
        s = summaries.summary(row, study.rows[row.id])
        rows.append({
            "Model": tuned.get(row, row.system),
            "Corpus": f"{s['corpus']}, {s['split']}",
            "Seeds": str(s["n"]),
            "F": spread(s, "f1"),
            "95% interval": interval(s["f1_interval"]),
        })  # fmt: skip
    return Sheet.of("Our scores", rows)


def selection(study: Study) -> Sheet:
    """What CWBLSTM would gain if choices were made on test. No result uses these figures."""
    rows = []
    for row in study.main_rows[1:]:
        runs = study.rows[row.id]
        curves = [[Counts(*epoch["test_counts"]).f1 for epoch in run["epochs"]] for run in runs]
        on_dev = np.array(
            [curve[run["chosen"]["epoch"] - 1] for curve, run in zip(curves, runs, strict=True)]
        )
        on_test, reported = np.array(list(map(max, curves))), summaries.sample(runs).runs
        rows.append({
            "Corpus": CORPORA[row.experiment.corpus],
            "Reported F": f"{reported.mean():.2f}",
            "Epoch picked on test": f"{(on_test - on_dev).mean():+.2f}",
            f"Best of {len(runs)} seeds": f"{reported.max() - reported.mean():+.2f}",
            "Both": f"{on_test.max() - on_dev.mean():+.2f}",
        })  # fmt: skip
    notes = [
        "How far such choices can move a score. It says nothing of what the authors did.",
        "Epochs are compared in the runs that chose one, up to where they stopped. For a "
        "corpus without a dev set, those runs train on four fifths of train.",
    ]
    return Sheet.of("Diagnostic: F gained by choosing on test", rows, notes)
