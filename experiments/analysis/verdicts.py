"""Two answers to each claim, computed from the runs: on these documents, and in general."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from experiments.analysis import evidence, rules, statistics
from experiments.analysis.claims import Claim
from experiments.analysis.evidence import Evidence, Rows
from experiments.analysis.rules import CONFIRMED, INCONCLUSIVE, NOT_CHECKABLE, SMALLER
from experiments.analysis.statistics import LEVEL, Estimate
from preprocessing.errors import InputError

_NO_RUNS = "the runs of its rows"
_HEAVY_SHARE = 0.25
_MOST_NAMED = 100_000  # Seeds or documents.


@dataclass(frozen=True)
class Answer:
    """A verdict with its figures. One that is not checkable may have them from the nearest rows.

    interval, prediction: 95%, for the mean and for a single run of each system.
    level: what `p` had to lie under, which for a primary claim is Holm's.
    needs: what would settle an inconclusive verdict.
    missing: what a verdict of not checkable lacks.
    """

    verdict: str
    value: float | None = None
    interval: tuple[float, float] | None = None
    prediction: tuple[float, float] | None = None
    p: float | None = None
    level: float | None = None
    needs: str = ""
    missing: str = ""

    @property
    def is_settled(self) -> bool:
        return self.verdict not in (INCONCLUSIVE, NOT_CHECKABLE)

    def differs_from(self, other: "Answer") -> bool:
        """Whether they are different verdicts. A smaller gain is still a confirmed one."""
        return len({a.verdict.replace(SMALLER, CONFIRMED) for a in (self, other)}) > 1

    def turns(self, first: "Answer") -> bool:
        """Whether this is another verdict than `first`, and not just for want of seeds."""
        if self.interval is None or first.value is None or not self.differs_from(first):
            return False
        return self.is_settled or not self.interval[0] <= first.value <= self.interval[1]


class Other(NamedTuple):
    """The same comparison under another reading of the paper, or on another corpus."""

    name: str
    answer: Answer
    evidence: Evidence


@dataclass(frozen=True)
class Verdict:
    """`here` is the answer on these documents, from `evidence`."""

    claim: Claim
    here: Answer
    general: Answer
    evidence: Evidence | None = None
    readings: list[Other] = field(default_factory=list)
    elsewhere: list[Other] = field(default_factory=list)

    @property
    def depends_on(self) -> list[str]:
        """The open choices that turn it, and the corpus if another settles it otherwise."""
        found = [other.name for other in self.readings if other.answer.turns(self.here)]
        settled = (other.answer for other in self.elsewhere if other.answer.is_settled)
        if self.here.is_settled and any(answer.differs_from(self.here) for answer in settled):
            found.append("the corpus")
        return found

    @property
    def heavy_document(self) -> tuple[str, float] | None:
        """One that carries a quarter of the comparison's variance over documents, and its share."""
        if not (self.claim.compares and self.evidence) or self.general.missing:
            return None
        name, share = self.evidence.heaviest()
        return (name, share) if share >= _HEAVY_SHARE else None


def judge(claims: Sequence[Claim], rows: Rows) -> list[Verdict]:
    """Judge every claim; then the primary ones again, at Holm's levels within their paper."""
    verdicts = {claim.id: _judge(claim, rows, LEVEL, LEVEL) for claim in claims}
    for paper in {claim.paper for claim in claims}:
        primary = [verdicts[c.id] for c in claims if c.primary and c.paper == paper]
        here = _levels([verdict.here for verdict in primary])
        general = _levels([verdict.general for verdict in primary])
        for verdict, *levels in zip(primary, here, general, strict=True):
            verdicts[verdict.claim.id] = _judge(verdict.claim, rows, *levels)
    return list(verdicts.values())


def _levels(answers: Sequence[Answer]) -> list[float]:
    """A claim that could not be tested still counts in its family."""
    return statistics.holm([1 if answer.p is None else answer.p for answer in answers])


def _judge(claim: Claim, rows: Rows, level: float, general_level: float) -> Verdict:
    if claim.kind == "description":
        return _description(claim, rows)
    found = None if claim.kind == "quoted" else evidence.gather(claim, claim.pair, rows)
    if found is None:
        unchecked = Answer(NOT_CHECKABLE, missing=claim.missing or _NO_RUNS)
        return Verdict(claim, unchecked, unchecked)
    here = _here(claim, found, level)
    if missing := _lacking(claim, found):
        unchecked = replace(here, verdict=NOT_CHECKABLE, p=None, needs="", missing=missing)
        stand_in = claim.compares and found.corpus.lacks and found.contrast.paired
        others = [Other(found.corpus.title, here, found)] if stand_in else []
        return Verdict(claim, unchecked, Answer(NOT_CHECKABLE, missing=missing), found, [], others)
    readings, elsewhere = [], []
    for pair in claim.readings:
        other = evidence.gather(claim, pair, rows)
        if other and _split(other) == _split(found):
            readings.append(Other(pair.choice, _here(claim, other, level), other))
    for pair in claim.elsewhere:
        if other := evidence.gather(claim, pair, rows):
            elsewhere.append(Other(other.corpus.title, _general(claim, [other], LEVEL), other))
    contained = {other.evidence.corpus.contains for other in elsewhere}
    pooled = [] if found.sides[0].row.experiment.corpus in contained else [found]
    pooled += [other.evidence for other in elsewhere]
    general = _general(claim, pooled, general_level, found)
    return Verdict(claim, here, general, found, readings, elsewhere)


def _split(found: Evidence) -> str:
    return found.sides[0].row.experiment.scored_on


def _lacking(claim: Claim, found: Evidence) -> str:
    """What the rows' corpora lack for checking this claim, if anything."""
    for row, _ in found.sides:
        corpus = row.experiment.about_corpus
        if corpus.lacks:
            return corpus.lacks
        if claim.kind in ("score", "beats") and corpus.lacks_for_scores:
            return corpus.lacks_for_scores
    return claim.missing


def _description(claim: Claim, rows: Rows) -> Verdict:
    general = Answer(NOT_CHECKABLE, missing="another kind of claim: this describes one corpus")
    if claim.a not in rows:
        return Verdict(claim, Answer(NOT_CHECKABLE, missing=_NO_RUNS), general)
    row, [record] = rows[claim.a]
    if claim.metric not in record["figures"]:
        listed = ", ".join(record["figures"])
        raise InputError(f"the claim {claim.id}: `metric` must be one of: {listed}")
    value = record["figures"][claim.metric]
    missing = row.experiment.about_corpus.lacks or claim.missing
    verdict = NOT_CHECKABLE if missing else rules.describe(claim, value)
    return Verdict(claim, Answer(verdict, value, missing=missing), general)


def _answer(claim: Claim, estimate: Estimate, one_run: Estimate, level: float) -> Answer:
    figures = estimate.value, estimate.interval, one_run.interval
    if claim.kind == "score":
        return Answer(rules.score(claim, one_run), *figures)
    verdict = rules.compare(claim, estimate, one_run, level)
    return Answer(verdict, *figures, rules.p_value(claim, estimate), level)


def _with_one_seed(value: float) -> Answer:
    return Answer(INCONCLUSIVE, value, needs="two seeds or more, to show how much runs vary")


def _here(claim: Claim, found: Evidence, level: float) -> Answer:
    """Only the seeds vary. A paper's figure from other documents varies with those too."""
    estimate = found.contrast.on_these_documents()
    if found.seeds == 1:
        return _with_one_seed(estimate.value)
    answer = _answer(claim, estimate, found.contrast.one_run(found.corpus.papers_documents), level)
    if answer.verdict != INCONCLUSIVE or found.seeds is None:
        return answer
    wanted = rules.variance_that_settles(claim, estimate.value, level)
    return replace(answer, needs=_more(found.seeds, estimate.error**2, wanted, "seeds"))


def _general(
    claim: Claim, corpora: Sequence[Evidence], level: float, own: Evidence | None = None
) -> Answer:
    """Documents vary too. Each corpus weighs as much as it has articles.

    The paper's figure is of a test set like that of `own`.
    """
    own = own or corpora[0]
    if not own.has_documents:
        return Answer(NOT_CHECKABLE, missing="a figure for each document")
    if claim.kind == "beats":
        return Answer(NOT_CHECKABLE, missing="the other system's predictions")
    articles = sum(len(found.articles) for found in corpora)
    weighted = [found.contrast.times(len(found.articles) / articles) for found in corpora]
    value = sum(contrast.value for contrast in weighted)
    seeds = min((found.seeds for found in (*corpora, own) if found.seeds), default=0)
    if seeds == 1:
        return _with_one_seed(value)
    from_documents = [part for contrast in weighted for part in contrast.from_documents()]
    from_seeds = [part for contrast in weighted for part in contrast.from_seeds()]
    estimate = statistics.in_general(weighted)
    new_test_set = own.contrast.luck(own.corpus.papers_documents or len(own.articles))
    one_run = Estimate.of(value, from_documents + from_seeds + new_test_set)
    answer = _answer(claim, estimate, one_run, level)
    if answer.verdict != INCONCLUSIVE:
        return answer
    wanted = rules.variance_that_settles(claim, value, level)
    floor = sum(part.value for part in from_documents)
    if floor < wanted and seeds:
        needs = _more(seeds, estimate.error**2 - floor, wanted - floor, "seeds")
    else:
        needs = _more(articles, floor, wanted, "documents") + ", with seeds enough"
    return replace(answer, needs=needs)


def _more(count: int, variance: float, wanted: float, unit: str) -> str:
    """How many seeds or documents would bring a variance down to the one that is wanted."""
    if count * variance >= _MOST_NAMED * wanted:
        return f"over {_MOST_NAMED:,} {unit}"
    needed = max(math.ceil(count * variance / wanted), count + 1)
    step = 10 ** max(len(str(needed)) - 2, 0)  # Two figures are all that such a forecast has.
    return f"about {math.ceil(needed / step) * step:,} {unit}"
