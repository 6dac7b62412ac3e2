"""A verdict on each claim, computed from the runs. docs/claims.md states the rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from experiments.analysis import statistics, summaries
from experiments.analysis.claims import Claim
from experiments.analysis.manifest import Table
from experiments.analysis.statistics import Estimate
from experiments.corpora.registry import CORPORA
from experiments.runs.records import Record
from preprocessing.errors import InputError

CONFIRMED, CONTRADICTED, INCONCLUSIVE, NOT_CHECKABLE = KINDS = (
    "confirmed",
    "contradicted",
    "inconclusive",
    "not checkable",
)
LEVEL = 0.05
Rows = Mapping[str, Sequence[Record]]


@dataclass(frozen=True)
class Verdict:
    """A claim that is not checkable may still have an estimate, from the nearest thing we have.

    `p` is the p-value behind a statistical verdict. `corrected` is the verdict after Holm's
    correction over all of those.
    """

    claim: Claim
    verdict: str
    value: float | None = None
    interval: tuple[float, float] | None = None
    p: float | None = None
    single_seed_share: float | None = None
    missing: str = ""
    corrected: str = ""

    @property
    def figure_inside(self) -> bool | None:
        if self.interval is None or self.claim.figure is None or self.missing:
            return None
        return self.interval[0] <= self.claim.figure <= self.interval[1]


def rows_of(tables: Iterable[Table], results: summaries.Results) -> Rows:
    return {
        row.id: summaries.records_of(row.experiment, results)
        for table in tables
        for row in table.rows
    }


def judge(claims: Sequence[Claim], rows: Rows) -> list[Verdict]:
    verdicts = [_judge(claim, rows) for claim in claims]
    adjusted = iter(statistics.holm([v.p for v in verdicts if v.p is not None]))

    def corrected(verdict: Verdict) -> str:
        if verdict.p is None or next(adjusted) < LEVEL:
            return verdict.verdict
        # A score is confirmed by lying inside its interval, so only a contradiction can lapse.
        holds = verdict.claim.kind == "score" and verdict.verdict == CONFIRMED
        return CONFIRMED if holds else INCONCLUSIVE

    return [replace(verdict, corrected=corrected(verdict)) for verdict in verdicts]


def _judge(claim: Claim, rows: Rows) -> Verdict:
    names = [name for name in (claim.a, claim.b) if name]
    if claim.kind == "quoted" or not all(rows.get(name) for name in names):
        return Verdict(
            claim, NOT_CHECKABLE, missing=claim.missing or f"the runs of {' and '.join(names)}"
        )
    a, b = rows[claim.a], rows.get(claim.b, ())
    if claim.kind == "description":
        found = _description(claim, a[0]["figures"])
    elif claim.kind == "score":
        estimate = statistics.mean(summaries.sample(a, claim.metric))
        p = estimate.p_differs(claim.figure or 0)
        found = Verdict(
            claim, CONTRADICTED if p < LEVEL else CONFIRMED, estimate.value, estimate.interval, p
        )
    else:
        found = _comparison(claim, summaries.gap(a, b, claim.metric, claim.relative))
        if claim.kind == "difference" and claim.figure:
            found = replace(found, single_seed_share=_single_seed_share(claim, a, b))
    missing = _lacking(claim, [rows[name][0] for name in names]) or claim.missing
    return replace(found, verdict=NOT_CHECKABLE, p=None, missing=missing) if missing else found


def _lacking(claim: Claim, runs: Iterable[Record]) -> str:
    """What the runs' corpora lack for checking this claim, if anything."""
    for run in runs:
        corpus = CORPORA[run["settings"]["corpus"]]
        if corpus.lacks:
            return corpus.lacks
        if claim.kind == "score" and corpus.lacks_for_scores:
            return corpus.lacks_for_scores
    return ""


def _description(claim: Claim, figures: Mapping[str, float]) -> Verdict:
    if claim.metric not in figures:
        raise InputError(f"the claim {claim.id}: `metric` must be one of: {', '.join(figures)}")
    value = figures[claim.metric]
    close = abs(value - (claim.figure or 0)) <= (claim.margin or 0)
    return Verdict(claim, CONFIRMED if close else CONTRADICTED, value)


def _comparison(claim: Claim, gap: Estimate) -> Verdict:
    """Each p is doubled from one side, so p < 0.05 says just what the 95% interval says."""
    margin = claim.margin or 0
    if claim.kind == "same":
        holds = max(gap.p_above(-margin), gap.p_below(margin))
        fails = min(gap.p_above(margin), gap.p_below(-margin))
    elif claim.kind == "no-better":
        holds, fails = gap.p_below(margin), gap.p_above(margin)
    elif (claim.figure or 0) < 0:
        holds, fails = gap.p_below(0), gap.p_above(0)
    else:
        holds, fails = gap.p_above(0), gap.p_below(0)
    p = min(1, 2 * min(holds, fails))
    decided = CONFIRMED if holds < fails else CONTRADICTED
    verdict = decided if p < LEVEL else INCONCLUSIVE
    return Verdict(claim, verdict, gap.value, gap.interval, p)


def _single_seed_share(claim: Claim, a: Sequence[Record], b: Sequence[Record]) -> float:
    """Of all pairs of one run of each row, the share whose gap is as large as the paper's."""
    first, second = (summaries.sample(runs, claim.metric).runs for runs in (a, b))
    gaps = first[:, None] - second
    if claim.relative:
        gaps = 100 * gaps / np.where(second > 0, second, 1)
    return float(np.mean(gaps / claim.figure >= 1))
