"""Laying out a table's runs. A paper adds its own columns by subclassing these views."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from experiments.analysis import summaries
from experiments.analysis.claims import Claim, Claims
from experiments.analysis.manifest import Row, Table
from experiments.report.figures import claimed, interval, spread
from experiments.report.sheets import Sheet
from experiments.runs.records import Record

Cells = dict[str, str]
_SPREAD = (
    "Precision (P), recall (R) and F are the mean ± SD over n seeds. "
    "The interval is 95%, over documents and seeds together."
)
_INTERVALS = (
    "Both intervals are 95%. On these documents only seeds vary; in general, documents too."
)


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

    def runs(self, row: Row) -> Sequence[Record]:
        return self.results[row.experiment][: self.table.seeds]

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

    def ranked_rows(self) -> list[Row]:
        """The rows whose precision-recall curves the report draws together."""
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

    def difference_data(self, comparison: Comparison, part: str = "") -> dict[str, Any]:
        a, b, claim = comparison
        gap = summaries.gap(self.runs(a), self.runs(b), part)
        general = gap.in_general()
        has_spread = all(len(self.runs(row)) > 1 or row.experiment.seeds == 1 for row in (a, b))
        return {
            "a": a.id,
            "b": b.id,
            "f1": gap.value,
            "interval": general.interval,
            "p": general.p_differs(),
            "seeds_interval": gap.on_these_documents().interval if has_spread else None,
            "paper": claim.figure if claim else None,
            "paper_is_relative": claim.relative if claim else None,
        }

    def data(self) -> dict[str, Any]:
        """The table as JSON."""
        return {
            "table": self.table.name,
            "rows": list(map(self.row_data, self.table.rows)),
            "differences": list(map(self.difference_data, self.comparisons())),
            "quoted": self.quoted(),
        }

    def tidy(self) -> list[dict[str, Any]]:
        """The table as rows of CSV. A row that is compared has its difference in its own line."""
        lines = []
        for row in self.table.rows:
            line = {"table": self.table.name, "row": row.id} | _flat(self.row_data(row))
            if row.against:
                gap = self.difference_data(Comparison(row, row.against, None))
                line |= {"against": gap["b"], "difference": gap["f1"], "difference_p": gap["p"]}
                intervals = {
                    "difference": gap["interval"],
                    "difference_seeds": gap["seeds_interval"],
                }
                line |= _flat(
                    {f"{name}_interval": pair for name, pair in intervals.items() if pair}
                )
            lines.append(line)
        for quoted in self.quoted():
            low, _, high = quoted["test_f1"].partition(" to ")
            line = {
                "table": self.table.name,
                "system": quoted["system"],
                "source": quoted["source"],
            }
            lines.append(line | {"paper_test_f1": low, "paper_test_f1_high": high or None})
        return lines


def _flat(data: Mapping[str, Any]) -> dict[str, Any]:
    """A cell for each number. Each run's own score is left to JSON."""
    cells: dict[str, Any] = {}
    for name, value in data.items():
        if name.endswith("_interval"):
            stem = name.removesuffix("_interval")
            cells[f"{stem}_low"], cells[f"{stem}_high"] = value
        elif name == "figures":
            cells |= value
        elif isinstance(value, dict):
            cells |= {f"{name}: {key}": inner for key, inner in value.items()}
        elif not isinstance(value, list):
            cells[name] = value
    return cells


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
            pairs = [(a.id, b.id), (a.twin, b.twin)]
            return next((sizes[pair] for pair in pairs if pair in sizes), None)

        found = []
        for row in self.table.rows:
            if row.against:
                a, b = (row, row.against) if claim_of(row, row.against) else (row.against, row)
                found.append(Comparison(a, b, claim_of(a, b) if self.claims_on(row) else None))
        return found

    def _scores(self) -> Sheet:
        rows = []
        for row in {row.id: row for row in self.table.rows}.values():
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

    def gap_cells(self, comparison: Comparison, gap: Mapping[str, Any]) -> Cells:
        return {
            "A": comparison.a.system,
            "B": comparison.b.system,
            "F of A - B": f"{gap['f1']:+.2f}",
            "On these documents": interval(gap["seeds_interval"], signed=True),
            "In general": interval(gap["interval"], signed=True),
        }

    def _differences(self) -> Sheet:
        rows = []
        for comparison in self.comparisons():
            cells = self.gap_cells(comparison, self.difference_data(comparison))
            cells |= self.difference_cells(comparison)
            cells["Paper's, on test"] = claimed(comparison.claim)
            rows.append(self.place(comparison.a) | cells)
        return Sheet.of("Paired differences", rows, [_INTERVALS])
