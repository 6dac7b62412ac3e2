"""The whole study: every paper's tables with their runs, and the verdict on every claim."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from experiments.analysis.claims import Claims
from experiments.analysis.manifest import Options, Row, Table
from experiments.analysis.summaries import Results
from experiments.analysis.verdicts import Rows, Verdict, judge, rows_of
from experiments.report.quotations import Attended, Mistake
from experiments.report.views import View
from experiments.runs.records import Record


class SeedPlot(NamedTuple):
    title: str
    rows: list[Row]


@dataclass(frozen=True)
class Paper:
    """All that the study needs of a paper. Each has a folder in experiments/papers.

    number: what its claims give as their `paper`.
    tasks: the title of each task whose claimed differences get a plot.
    difference_unit: how it states those differences.
    mistakes, attention: quote a main row's run, given its experiment and its record.
    """

    number: int
    name: str
    claims: Path
    tables: Callable[[Options], list[Table]]
    tasks: Mapping[str, str]
    difference_unit: str
    seed_plots: Callable[[Mapping[str, Table]], Iterable[SeedPlot]]
    mistakes: Callable[[Any, Record], Iterable[Mistake]]
    attention: Callable[[Any, Record], Iterable[Attended]] | None = None


@dataclass(frozen=True)
class Study:
    papers: Sequence[Paper]
    tables: Mapping[str, Table]
    results: Results
    claims: Claims

    @cached_property
    def rows(self) -> Rows:
        return rows_of(self.tables.values(), self.results)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return judge(self.claims.claims, self.rows)

    def rows_where(self, wanted: Callable[[Row], object]) -> list[Row]:
        """Each row that is wanted, once, though several tables may have it."""
        found = {row.id: row for t in self.tables.values() for row in t.rows if wanted(row)}
        return list(found.values())

    def main_rows(self, paper: Paper) -> list[Row]:
        """A paper's own model, on each corpus."""
        own = {row.id for table in paper.tables(Options()) for row in table.rows}
        return self.rows_where(lambda row: row.main and row.id in own)

    def paper_name(self, number: int) -> str:
        return next((p.name for p in self.papers if p.number == number), f"Paper {number}")

    def view(self, name: str) -> View:
        table = self.tables[name]
        return table.view(table, self.results, self.claims)
