"""The whole study: every paper's tables with their runs, and the verdict on every claim."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from experiments.analysis.claims import Claims
from experiments.analysis.evidence import Rows, rows_of
from experiments.analysis.manifest import Options, Row, Table
from experiments.analysis.summaries import Results
from experiments.analysis.verdicts import Verdict, judge
from experiments.report.quotations import Attended, Mistake
from experiments.report.views import View
from experiments.runs.records import Record
from preprocessing.errors import InputError


class SeedPlot(NamedTuple):
    title: str
    rows: list[Row]


@dataclass(frozen=True)
class Paper:
    """All that the study needs of a paper. Each has a folder in experiments/papers.

    number: what its claims give as their `paper`.
    folder: holds its claims.toml and deviations.toml.
    tasks: what the sentences of the answer call each task that its claims are on.
    difference_unit: how it states differences.
    no_scores: why none of its scores is a claim, if none is.
    mistakes, attention: quote a main row's run, given its experiment and its record.
    """

    number: int
    name: str
    folder: Path
    tables: Callable[[Options], list[Table]]
    tasks: Mapping[str, str]
    difference_unit: str
    seed_plots: Callable[[Mapping[str, Table]], Iterable[SeedPlot]]
    mistakes: Callable[[Any, Record], Iterable[Mistake]]
    attention: Callable[[Any, Record], Iterable[Attended]] | None = None
    no_scores: str = ""


@dataclass(frozen=True)
class Study:
    """`every_table` has the design; a user's runs may fill only some. Those are not `ours`."""

    papers: Sequence[Paper]
    every_table: Mapping[str, Table]
    results: Results
    claims: Claims
    ours: bool = True

    @property
    def whose(self) -> str:
        return "our" if self.ours else "your"

    @cached_property
    def tables(self) -> Mapping[str, Table]:
        """Those in which every row has a run."""
        return {
            name: table
            for name, table in self.every_table.items()
            if table.rows and all(row.experiment in self.results for row in table.rows)
        }

    @cached_property
    def rows(self) -> Rows:
        return rows_of(self.every_table.values(), self.results)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return judge(self.claims.claims, self.rows)

    def verdict(self, name: str) -> Verdict:
        """By its claim's id."""
        by_id = {verdict.claim.id: verdict for verdict in self.verdicts}
        if name not in by_id:
            near = [key for key in by_id if name in key] or get_close_matches(name, by_id)
            hint = f"did you mean {' or '.join(near[:4])}? " if near else ""
            raise InputError(f"{name}: no such claim; {hint}`biorepro claims` lists the ids")
        return by_id[name]

    def verdicts_of(self, paper: int) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.claim.paper == paper]

    def runs(self, row: Row) -> Sequence[Record]:
        return self.results[row.experiment]

    def rows_where(self, wanted: Callable[[Row], object]) -> list[Row]:
        """Each row that has runs and is wanted, once, though several tables may have it."""
        rows = (row for table in self.every_table.values() for row in table.rows)
        return list({r.id: r for r in rows if wanted(r) and r.experiment in self.results}.values())

    def main_rows(self, paper: Paper) -> list[Row]:
        """A paper's own model, on each corpus."""
        own = {row.id for table in paper.tables(Options()) for row in table.rows}
        return self.rows_where(lambda row: row.main and row.id in own)

    def paper_names(self) -> dict[int, str]:
        """By number. A reviewer's claims may be of a paper that we do not know."""
        known = {paper.number: paper.name for paper in self.papers}
        numbers = sorted({claim.paper for claim in self.claims.claims})
        return {number: known.get(number, f"Paper {number}") for number in numbers}

    def view(self, name: str) -> View:
        table = self.tables[name]
        return table.view(table, self.results, self.claims)
