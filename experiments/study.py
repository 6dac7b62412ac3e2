"""The whole study: every table with its runs, and the verdict on every claim."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from experiments import archive, claims, manifest, records, runner
from experiments.claims import Claims
from experiments.manifest import Row, Table
from experiments.report.tables import Layout
from experiments.summaries import Results
from experiments.verdicts import Rows, Verdict, judge, rows_of


@dataclass(frozen=True)
class Study:
    tables: Mapping[str, Table]
    results: Results
    claims: Claims

    @classmethod
    def archived(
        cls,
        folder: Path = archive.FOLDER,
        extra_claims: Path | None = None,
        i2b2: Path | None = None,
    ) -> "Study":
        """Runs on i2b2 are in no archive, so they come from the cache, or are done now."""
        known = claims.load(extra_claims)
        tables = archive.tables_of(folder, manifest.tables(manifest.Options(i2b2=i2b2)))
        runs = records.runs_of(manifest.experiments(tables.values()))
        results = archive.load((run for run in runs if run.experiment.corpus != "i2b2"), folder)
        return cls(tables, results | runner.complete([r for r in runs if r not in results]), known)

    @cached_property
    def rows(self) -> Rows:
        return rows_of(self.tables.values(), self.results)

    @property
    def main_rows(self) -> list[Row]:
        """Each paper's own model, on each corpus."""
        second = (row for row in self.tables["ner-table2"].rows if row.against is None)
        return [self.tables["table1"].rows[0], *second]

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return judge(self.claims.claims, self.rows)

    def layout(self, name: str) -> Layout:
        return Layout(self.tables[name], self.results, self.claims)
