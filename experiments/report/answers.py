"""The answer for each paper, in a few sentences that are computed from its verdicts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from experiments.analysis import rules, summaries
from experiments.analysis.claims import Claim
from experiments.analysis.verdicts import Answer, Verdict
from experiments.report.figures import listed
from experiments.report.study import Paper, Study
from experiments.runs import records

# What each verdict says of one gain, and of several.
_PREDICATES = {
    rules.CONFIRMED: ("holds", "hold"),
    rules.SMALLER: ("holds, but is smaller than reported", "hold, but are smaller than reported"),
    rules.NEGLIGIBLE: ("is too small to matter", "are too small to matter"),
    rules.CONTRADICTED: ("turns out to be a loss", "turn out to be losses"),
    rules.INCONCLUSIVE: ("is not settled", "are not settled"),
    rules.NOT_CHECKABLE: ("was not tested", "were not tested"),
}


class PaperAnswer(NamedTuple):
    name: str
    text: str


def answers(study: Study) -> list[PaperAnswer]:
    return [PaperAnswer(paper.name, " ".join(_sentences(study, paper))) for paper in study.papers]


def basis(study: Study) -> str:
    """Whose runs the answers rest on, and how much of the design those are."""
    experiments = {row.experiment for table in study.every_table.values() for row in table.rows}
    planned = len(records.planned_runs(experiments))
    done = sum(map(len, study.results.values()))
    if not study.ours:
        return f"These verdicts are from your own {done:,} runs, not from our archive."
    if done >= planned:
        return f"These verdicts are from the archive's {done:,} runs."
    return (
        f"These verdicts are provisional: the archive has {done:,} of the {planned:,} runs that "
        "the design plans."
    )


def _sentences(study: Study, paper: Paper) -> Iterator[str]:
    verdicts = study.verdicts_of(paper.number)
    yield _scores(paper, [verdict for verdict in verdicts if verdict.claim.kind == "score"])
    if own := _own_scores(study, paper):
        yield f"{study.whose.capitalize()} runs average an F of {own}."
    primary = [verdict for verdict in verdicts if verdict.claim.primary]
    if all(verdict.here.missing for verdict in primary):
        yield "None of its main claims has runs yet."
        return
    yield f"On these documents, {_gains(paper, primary, lambda verdict: verdict.here)}."
    if settled := [verdict for verdict in primary if verdict.general.is_settled]:
        rest = "; the rest is not settled" if len(settled) < len(primary) else ""
        gains = _gains(paper, settled, lambda verdict: verdict.general, primary)
        counted = ", with other corpora counted" if any(v.elsewhere for v in settled) else ""
        yield f"In general{counted}, {gains}{rest}."
    else:
        yield "In general, none of this is settled."
    turning = defaultdict(list)
    for verdict in primary:
        if verdict.depends_on:
            turning[listed(verdict.depends_on)].append(verdict)
    for choices, some in turning.items():
        yield f"The verdict on {_the_gain(_topics(paper, some, primary))} depends on {choices}."
    others = [v.here for v in verdicts if v.claim.compares and not v.claim.primary]
    if tested := Counter(answer.verdict for answer in others if not answer.missing):
        counts = [f"{tested[name]} {name}" for name in rules.MEANINGS if tested[name]]
        yield f"Its other comparisons, on these documents: {listed(counts)}."


def _scores(paper: Paper, scores: Sequence[Verdict]) -> str:
    checked = [verdict for verdict in scores if verdict.here.is_settled]
    if checked:
        good = sum(verdict.here.verdict == rules.COMPATIBLE for verdict in checked)
        return (
            f"Of its reported scores, {len(checked)} could be checked, and the runs are "
            f"compatible with {good}."
        )
    lacking = next((v.here.missing or v.here.needs for v in scores), paper.no_scores)
    return f"Its reported scores cannot be checked: that needs {lacking}."


def _own_scores(study: Study, paper: Paper) -> str:
    """On the paper's own corpora."""
    figures = []
    for row in study.main_rows(paper):
        corpus, f1 = row.experiment.about_corpus, summaries.sample(study.runs(row)).runs.mean()
        theirs = "".join(_beside(v) for v in study.verdicts if _is_f_of(v.claim, row.id))
        if not corpus.lacks:
            figures.append(f"{f1:.1f} on {corpus.title} {row.experiment.scored_on}{theirs}")
    return listed(figures)


def _is_f_of(claim: Claim, row: str) -> bool:
    return (claim.kind, claim.metric, claim.a) == ("score", "f1", row)


def _beside(verdict: Verdict) -> str:
    """The paper's score, and whether luck alone could put one run there."""
    figure, bounds = verdict.claim.figure or 0, verdict.here.prediction
    if not bounds:
        return f" (the paper: {figure:g} on test)"
    where = "within" if bounds[0] <= figure <= bounds[1] else "outside"
    return f" (the paper's {figure:g} on test is {where} the range of single runs)"


def _gains(
    paper: Paper,
    verdicts: Sequence[Verdict],
    answer: Callable[[Verdict], Answer],
    among: Sequence[Verdict] = (),
) -> str:
    clauses = []
    for name, (singular, plural) in _PREDICATES.items():
        some = [verdict for verdict in verdicts if answer(verdict).verdict == name]
        if topics := _topics(paper, some, among or verdicts):
            clauses.append(f"{_the_gain(topics)} {singular if len(topics) == 1 else plural}")
    return "; ".join(clauses)


def _the_gain(topics: Sequence[str]) -> str:
    return f"the {'gain' if len(topics) == 1 else 'gains'} {listed(topics)}"


def _topics(paper: Paper, some: Sequence[Verdict], among: Sequence[Verdict]) -> list[str]:
    """What each gain is over or from, with its tasks unless each is meant on all of its own."""

    def tasks_by_topic(verdicts: Sequence[Verdict]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for claim in (verdict.claim for verdict in verdicts):
            task = claim.a.partition("/")[0]
            found[claim.topic or f"in the claim {claim.id}"].append(paper.tasks.get(task, task))
        return found

    own, every = tasks_by_topic(some), tasks_by_topic(among)
    if all(tasks == every[topic] for topic, tasks in own.items()):
        return list(own)
    return [f"{topic} (on {listed(tasks)})" for topic, tasks in own.items()]
