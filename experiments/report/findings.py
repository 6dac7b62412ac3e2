"""Laying out the verdicts, the headline scores, and what the archive holds."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from experiments.analysis import rules, summaries
from experiments.analysis.verdicts import Verdict
from experiments.report import figures
from experiments.report.sheets import Sheet
from experiments.report.study import Study
from preprocessing.counts import Counts

_SCORES = ("score", "quoted")
_LEGEND = (
    "The figure and its interval are on these documents, where only seeds vary. "
    "The command biorepro claims ID explains a verdict."
)


def _groups(verdicts: Sequence[Verdict]) -> dict[str, list[str]]:
    """The verdicts of each kind of claim. Descriptions say nothing of performance."""
    primary = [v for v in verdicts if v.claim.primary]
    comparisons = [v for v in verdicts if v.claim.compares]
    return {
        "Primary comparisons, on these documents": [v.here.verdict for v in primary],
        "Primary comparisons, in general": [v.general.verdict for v in primary],
        "All comparisons, on these documents": [v.here.verdict for v in comparisons],
        "All comparisons, in general": [v.general.verdict for v in comparisons],
        "Reported scores": [v.here.verdict for v in verdicts if v.claim.kind in _SCORES],
        "Descriptions of a corpus": [
            v.here.verdict for v in verdicts if v.claim.kind == "description"
        ],
    }


def tally(study: Study) -> Sheet:
    """How many of each paper's claims got each verdict."""
    rows = []
    for number, name in study.paper_names().items():
        for group, verdicts in _groups(study.verdicts_of(number)).items():
            counts = Counter(verdicts)
            cells = {kind.capitalize(): str(counts[kind] or "") for kind in rules.MEANINGS}
            if verdicts:
                rows.append({"Paper": name, "Claims": group, "All": str(len(verdicts))} | cells)
    tested = [v.here for v in study.verdicts if v.claim.compares and not v.here.missing]
    primary = [v.general for v in study.verdicts if v.claim.primary]
    note = (
        f"On these documents, {sum(a.is_settled for a in tested)} of the {len(tested)} comparisons "
        f"that could be tested are settled. In general, {sum(a.is_settled for a in primary)} of "
        f"the {len(primary)} primary ones are."
    )
    return Sheet.of("Verdicts", rows, [note])


def details(study: Study) -> list[Sheet]:
    """For each paper, the claims that were checked, and those that could not be."""
    sheets, column = [], f"{study.whose.capitalize()}s"
    for number, name in study.paper_names().items():
        verdicts = study.verdicts_of(number)
        checked = [verdict for verdict in verdicts if not verdict.here.missing]
        checked.sort(key=lambda verdict: (not verdict.claim.primary, not verdict.claim.compares))
        rows = [_checked(verdict, column) for verdict in checked]
        sheets.append(Sheet.of(f"{name}: claims checked", rows, [_LEGEND, *_heavy(checked)]))
        rest = [verdict for verdict in verdicts if verdict.here.missing]
        reasons = list(dict.fromkeys(verdict.here.missing for verdict in rest))
        rows = [_unchecked(v, reasons.index(v.here.missing) + 1) for v in rest]
        notes = [f"Note {number}: needs {reason}." for number, reason in enumerate(reasons, 1)]
        sheets.append(Sheet.of(f"{name}: not checkable", rows, notes))
    return [sheet for sheet in sheets if sheet.rows]


def _heavy(verdicts: Sequence[Verdict]) -> list[str]:
    by_document = defaultdict(list)
    for verdict in verdicts:
        if heavy := verdict.heavy_document:
            by_document[heavy[0]].append(f"{verdict.claim.id} ({heavy[1]:.0%})")
    return [
        f"{name} carries a quarter or more of the variance over documents in {figures.listed(ids)}."
        for name, ids in by_document.items()
    ]


def _checked(verdict: Verdict, our_column: str) -> dict[str, str]:
    claim, here = verdict.claim, verdict.here
    return {
        "Id": claim.id,
        "Claim": f"{claim.says} (primary)" if claim.primary else claim.says,
        "On these documents": here.verdict,
        "In general": "" if verdict.general.missing else verdict.general.verdict,
        "Paper's": figures.claimed_with_margin(claim),
        our_column: figures.measured(claim, here.value),
        "95% interval": figures.interval(here.interval, signed=claim.compares),
        "Depends on": ", ".join(verdict.depends_on),
        "Would be settled by": here.needs,
    }


def _unchecked(verdict: Verdict, note: int) -> dict[str, str]:
    claim, here = verdict.claim, verdict.here
    return {
        "Id": claim.id,
        "Claim": claim.says,
        "Paper's": figures.claimed_with_margin(claim),
        "Nearest figure": figures.measured(claim, here.value),
        "95% interval": figures.interval(here.interval, signed=True) if claim.compares else "",
        "Range of one run": "" if claim.compares else figures.interval(here.prediction),
        "On other data": ", ".join(other.answer.verdict for other in verdict.elsewhere),
        "Note": str(note),
    }


def headline(study: Study) -> Sheet:
    """Each paper's own model on each corpus, and then our tuned systems under their own names."""
    rows = []
    for row in sorted(study.rows_where(lambda row: row.headline), key=lambda row: not row.main):
        summary = summaries.summary(row, study.runs(row))
        rows.append(
            {
                "Model": row.headline,
                "Corpus": f"{summary['corpus']}, {summary['split']}",
                "Seeds": str(summary["n"]),
                "F, mean ± SD": figures.spread(summary, "f1"),
                "95% interval": figures.interval(summary["f1_interval"]),
            }
        )
    return Sheet.of(f"{study.whose.capitalize()} scores", rows)


def costs(study: Study) -> Sheet:
    """The runs on each corpus: how many the archive has, and what they took."""
    seconds: dict[str, list[float]] = defaultdict(list)
    for experiment, runs in study.results.items():
        split = "" if experiment.scored_on != "cv" else ", cross-validated"
        seconds[experiment.about_corpus.title + split] += [run["seconds"] for run in runs]
    seconds["All"] = [each for some in seconds.values() for each in some]
    rows = [
        {"Corpus": part, "Runs": str(len(some)), "Processor hours": f"{sum(some) / 3600:.2f}"}
        for part, some in seconds.items()
    ]
    return Sheet.of("What the archive holds", rows)


def selection(study: Study) -> Sheet:
    """What a model would gain if choices were made on test. No result uses these figures."""
    rows = []
    for row in study.rows_where(lambda row: row.main):
        runs = study.runs(row)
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
                "Seeds": str(len(runs)),
                "Reported F": f"{reported.mean():.2f}",
                "Epoch picked on test": f"{(on_test - on_dev).mean():+.2f}",
                "Best seed": f"{reported.max() - reported.mean():+.2f}",
                "Both": f"{on_test.max() - on_dev.mean():+.2f}",
            }
        )
    notes = [
        "How far such choices can move a score. It says nothing of what the authors did.",
        "Epochs are compared in the runs that chose one, up to where they stopped. For a "
        "corpus without a dev set, those runs train on four fifths of train.",
    ]
    return Sheet.of("Diagnostic: F gained by choosing on test", rows, notes)
