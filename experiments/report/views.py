"""Laying out a table's runs. A paper adds its own columns by subclassing these views."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, ClassVar, NamedTuple

from experiments.analysis import summaries
from experiments.analysis.claims import Claim, Claims
from experiments.analysis.manifest import Row, Table
from experiments.report.sheets import Sheet
from experiments.runs.records import Record

Cells = dict[str, str]
_SPREAD = "Mean ± SD over n seeds. Intervals are 95%, over documents and seeds together."


def spread(summary: Mapping[str, Any], metric: str) -> str:
    sd = summary[f"{metric}_sd"]
    return f"{summary[metric]:.2f}" if sd is None else f"{summary[metric]:.2f} ± {sd:.2f}"


def interval(bounds: Sequence[float], signed: bool = False) -> str:
    sign = "+" if signed else ""
    return f"[{bounds[0]:{sign}.2f}, {bounds[1]:{sign}.2f}]"


def claimed(claim: Claim | None) -> str:
    """A claim's figure as the paper gives it, or nothing."""
    if claim is None or claim.figure is None:
        return ""
    figure = f"{claim.figure:+g}" if claim.b else f"{claim.figure:g}"
    return f"{figure}%" if claim.relative else figure


class Comparison(NamedTuple):
    a: Row
    b: Row
    claim: Claim | None


@dataclass(frozen=True)
class View:
    """`agreement` says, for fresh runs, how each row compares with the archive."""

    table: Table
    results: summaries.Results
    claims: Claims
    agreement: Mapping[str, str] = field(default_factory=dict)

    def sheets(self) -> list[Sheet]:
        raise NotImplementedError

    def runs(self, row: Row) -> list[Record]:
        return summaries.records_of(row.experiment, self.results)

    def place(self, row: Row) -> Cells:
        """The cells that say what a row was run on."""
        return {"Corpus": row.experiment.about_corpus.title}

    def archive_cell(self, row: Row) -> Cells:
        return {"Archive": self.agreement.get(row.id, "")}

    def notes(self) -> list[str]:
        """The table's own notes, and then those of its corpora."""
        corpora = dict.fromkeys(row.experiment.about_corpus.note for row in self.table.rows)
        return [*self.table.notes, *filter(None, corpora)]

    def claims_on(self, row: Row, metric: str = "f1") -> list[Claim]:
        """A paper's figures stand only beside a row that was run on the paper's own corpus."""
        if row.experiment.about_corpus.lacks:
            return []
        return [claim for claim in self.claims.claims if claim.metric == metric]

    def paper_score(self, row: Row) -> Claim | None:
        return next((c for c in self.claims_on(row) if c.kind == "score" and c.a == row.id), None)

    def comparisons(self) -> list[Comparison]:
        return []

    def quoted(self) -> list[dict[str, str]]:
        """Other systems' published scores."""
        if any(row.experiment.about_corpus.invented for row in self.table.rows):
            return []
        return [
            {"system": other.system, "test_f1": other.f1, "source": f"doi:{other.doi}"}
            for other in self.claims.published
            if other.table == self.table.name
        ]

    def row_data(self, row: Row) -> dict[str, Any]:
        paper = self.paper_score(row)
        data = summaries.summary(row, self.runs(row))
        data["paper_test_f1"] = paper.figure if paper else None
        if row.id in self.agreement:
            data["archive"] = self.agreement[row.id]
        return data

    def data(self) -> dict[str, Any]:
        """The table as JSON."""
        differences = []
        for a, b, claim in self.comparisons():
            gap = summaries.gap(self.runs(a), self.runs(b))
            differences.append(
                {
                    "a": a.id,
                    "b": b.id,
                    "f1": gap.value,
                    "interval": gap.interval,
                    "p": gap.p_differs(),
                    "paper": claim.figure if claim else None,
                    "paper_is_relative": claim.relative if claim else None,
                }
            )
        return {
            "table": self.table.name,
            "rows": list(map(self.row_data, self.table.rows)),
            "differences": differences,
            "quoted": self.quoted(),
        }


class Scores(View):
    """Each row's precision, recall and F, and then the paired differences."""

    paper_column: ClassVar[str] = "Paper's test F"

    def sheets(self) -> list[Sheet]:
        return [sheet for sheet in (self._scores(), self._differences()) if sheet.rows]

    def paper_cell(self, row: Row) -> str:
        return claimed(self.paper_score(row))

    def score_cells(self, summary: Mapping[str, Any]) -> Cells:
        """Further columns of a row."""
        return {}

    def quoted_cells(self, quoted: Mapping[str, str]) -> Cells:
        return {"System": f"{quoted['system']} (quoted)", self.paper_column: quoted["test_f1"]}

    def difference_cells(self, comparison: Comparison) -> Cells:
        """Further columns of a difference."""
        return {}

    def comparisons(self) -> list[Comparison]:
        """Each comparison, the way round that the paper puts it."""
        sizes = {
            (claim.a, claim.b): claim
            for claim in self.claims.claims
            if (claim.kind, claim.metric) == ("difference", "f1") and claim.figure is not None
        }

        def claim_of(a: Row, b: Row) -> Claim | None:
            pairs = product(self._names(a), self._names(b))
            return next((sizes[pair] for pair in pairs if pair in sizes), None)

        found = []
        for row in self.table.rows:
            if row.against:
                a, b = (row, row.against) if claim_of(row, row.against) else (row.against, row)
                found.append(Comparison(a, b, claim_of(a, b) if self.claims_on(row) else None))
        return found

    def _names(self, row: Row) -> list[str]:
        """The ids of a row, and of those that are the same system on another split."""
        first = row.repeats or row.id
        return [first, *(other.id for other in self.table.rows if other.repeats == first)]

    def _scores(self) -> Sheet:
        rows = []
        for row in self.table.rows:
            summary = summaries.summary(row, self.runs(row))
            scores = summary["f1_runs"]
            cells = {
                "System": row.system,
                "n": str(summary["n"]),
                "P": spread(summary, "precision"),
                "R": spread(summary, "recall"),
                "F": spread(summary, "f1"),
                self.paper_column: self.paper_cell(row),
                "F range": f"{min(scores):.1f} to {max(scores):.1f}" if len(scores) > 1 else "",
                "F interval": interval(summary["f1_interval"]),
            }
            rows.append(
                self.place(row) | cells | self.score_cells(summary) | self.archive_cell(row)
            )
        rows += map(self.quoted_cells, self.quoted())
        return Sheet.of(self.table.title, rows, [_SPREAD, *self.notes()])

    def _differences(self) -> Sheet:
        rows = []
        for comparison in self.comparisons():
            a, b, claim = comparison
            gap = summaries.gap(self.runs(a), self.runs(b))
            cells = {
                "A": a.system,
                "B": b.system,
                "F of A - B": f"{gap.value:+.2f}",
                "Interval": interval(gap.interval, signed=True),
                **self.difference_cells(comparison),
                "Paper's, on test": claimed(claim),
            }
            rows.append(self.place(a) | cells)
        return Sheet.of("Paired differences", rows)
