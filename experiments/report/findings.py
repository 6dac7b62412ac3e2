"""Laying out the verdicts, and the diagnostic of selection on test."""

from collections import Counter

import numpy as np

from experiments.analysis import summaries
from experiments.analysis.verdicts import KINDS, Verdict
from experiments.report.sheets import Sheet
from experiments.report.study import Study
from experiments.report.views import claimed, interval, spread
from preprocessing.counts import Counts

_MARGINS = {"same": "within ±", "no-better": "under +", "description": "± "}
_LEGEND = (
    "Inside: whether the paper's figure lies in our interval. One seed: how often a single "
    "run of each system shows a gap as large as the paper's."
)


def _by_paper(study: Study) -> dict[str, list[Verdict]]:
    numbers = sorted({verdict.claim.paper for verdict in study.verdicts})
    return {study.paper_name(n): [v for v in study.verdicts if v.claim.paper == n] for n in numbers}


def tally(study: Study) -> Sheet:
    """How many of each paper's claims got each verdict."""
    rows = []
    for name, verdicts in _by_paper(study).items():
        alone = Counter(verdict.verdict for verdict in verdicts)
        corrected = Counter(verdict.corrected for verdict in verdicts)
        cells = {"Paper": name, "Claims": str(len(verdicts))}
        for kind in KINDS:
            changed = f" ({corrected[kind]})" if corrected[kind] != alone[kind] else ""
            cells[kind.capitalize()] = f"{alone[kind]}{changed}"
        sized = [v.figure_inside for v in verdicts if v.figure_inside is not None]
        rows.append(cells | {"Sizes outside our interval": f"{sized.count(False)} of {len(sized)}"})
    tested = sum(verdict.p is not None for verdict in study.verdicts)
    note = f"{tested} claims had a statistical test. In brackets: after Holm's correction."
    return Sheet.of("Verdicts", rows, [note])


def details(study: Study) -> list[Sheet]:
    """For each paper, the claims that were checked, and those that could not be."""
    sheets = []
    for name, verdicts in _by_paper(study).items():
        checked = [_checked(verdict) for verdict in verdicts if not verdict.missing]
        sheets.append(Sheet.of(f"{name}: claims checked", checked, [_LEGEND]))
        reasons = list(dict.fromkeys(verdict.missing for verdict in verdicts if verdict.missing))
        rest = [_unchecked(v, reasons.index(v.missing) + 1) for v in verdicts if v.missing]
        notes = [f"({number}) Needs {reason}." for number, reason in enumerate(reasons, 1)]
        sheets.append(Sheet.of(f"{name}: not checkable", rest, notes))
    return [sheet for sheet in sheets if sheet.rows]


def _checked(verdict: Verdict) -> dict[str, str]:
    share = verdict.single_seed_share
    return {
        "Claim": verdict.claim.says,
        "Verdict": verdict.verdict,
        "After Holm": verdict.corrected if verdict.corrected != verdict.verdict else "",
        **_figures(verdict, "Ours"),
        "Inside": {True: "yes", False: "no", None: ""}[verdict.figure_inside],
        "One seed": "" if share is None else f"{share:.0%}",
    }


def _unchecked(verdict: Verdict, note: int) -> dict[str, str]:
    return {"Claim": verdict.claim.says, **_figures(verdict, "Our nearest"), "Needs": f"({note})"}


def _figures(verdict: Verdict, our_column: str) -> dict[str, str]:
    claim, paper = verdict.claim, claimed(verdict.claim)
    if claim.margin and claim.kind in _MARGINS:
        paper += f" {_MARGINS[claim.kind]}{claim.margin:g}"
    return {
        "Where": claim.section,
        "Paper": paper,
        our_column: _ours(verdict),
        "Interval": interval(verdict.interval, signed=bool(claim.b)) if verdict.interval else "",
    }


def _ours(verdict: Verdict) -> str:
    claim, value = verdict.claim, verdict.value
    if value is None:
        return ""
    if isinstance(value, int):
        return str(value)
    figure = f"{value:+.2f}" if claim.b else f"{value:.2f}"
    if claim.relative:
        return f"{figure}%"
    return f"{figure} s" if claim.metric == "seconds" else figure


def headline(study: Study) -> Sheet:
    """Each paper's own model on each corpus, and then our tuned systems under their own names."""
    rows = []
    for row in sorted(study.rows_where(lambda row: row.headline), key=lambda row: not row.main):
        summary = summaries.summary(row, study.rows[row.id])
        rows.append(
            {
                "Model": row.headline,
                "Corpus": f"{summary['corpus']}, {summary['split']}",
                "Seeds": str(summary["n"]),
                "F": spread(summary, "f1"),
                "95% interval": interval(summary["f1_interval"]),
            }
        )
    return Sheet.of("Our scores", rows)


def selection(study: Study) -> Sheet:
    """What a model would gain if choices were made on test. No result uses these figures."""
    rows = []
    for row in study.rows_where(lambda row: row.main):
        runs = study.rows[row.id]
        if "test_counts" not in runs[0]["epochs"][0]:
            continue
        curves = [[Counts(*epoch["test_counts"]).f1 for epoch in run["epochs"]] for run in runs]
        chosen = [run["chosen"]["epoch"] for run in runs]
        on_dev = np.array([curve[n - 1] for curve, n in zip(curves, chosen, strict=True)])
        on_test = np.array(list(map(max, curves)))
        reported = summaries.sample(runs).runs
        rows.append(
            {
                "Corpus": row.experiment.about_corpus.title,
                "Reported F": f"{reported.mean():.2f}",
                "Epoch picked on test": f"{(on_test - on_dev).mean():+.2f}",
                f"Best of {len(runs)} seeds": f"{reported.max() - reported.mean():+.2f}",
                "Both": f"{on_test.max() - on_dev.mean():+.2f}",
            }
        )
    notes = [
        "How far such choices can move a score. It says nothing of what the authors did.",
        "Epochs are compared in the runs that chose one, up to where they stopped. For a "
        "corpus without a dev set, those runs train on four fifths of train.",
    ]
    return Sheet.of("Diagnostic: F gained by choosing on test", rows, notes)
