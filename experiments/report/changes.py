"""Tables under a user's own settings, and how their rows and verdicts differ from the archive's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from experiments.analysis import evidence, manifest, summaries
from experiments.analysis.claims import Claims
from experiments.analysis.manifest import Row, Table
from experiments.analysis.statistics import Contrast
from experiments.analysis.verdicts import Verdict, judge
from experiments.report import figures
from experiments.report.sheets import Sheet
from experiments.runs.archive import Archive
from preprocessing import settings
from preprocessing.errors import InputError
from preprocessing.messages import say
from preprocessing.settings import Changes


def apply(tables: Sequence[Table], changes: Changes) -> list[Table]:
    """Change every row that has a key, unless that setting is what the row is there to test."""
    changed = [t._replace(rows=[_changed(row, t, changes) for row in t.rows]) for t in tables]
    before, after = manifest.experiments(tables), manifest.experiments(changed)
    known = {key for each in before for key in each.choices()}
    used = {key for each in after for key in each.choices().keys() - each.idle_choices()}
    settings.check_keys(changes, known, used, " or ".join(table.name for table in tables))
    if before == after:
        say("Those are the usual settings, so nothing changes.")
        return list(tables)
    for table in tables:
        for row in table.rows:
            for key in changes.keys() & _defining(row, table):
                value = settings.shown(row.experiment.choices()[key])
                say(f"{row.id} keeps {key}={value}, which is what that row tests.")
    described = ", ".join(f"{key}={settings.shown(value)}" for key, value in changes.items())
    note = f"These are your runs, with {described}. They are no part of the archive."
    return [
        table._replace(title=f"{table.title}, with your settings", notes=(note, *table.notes))
        for table in changed
    ]


def _defining(row: Row, table: Table) -> set[str]:
    """The keys in which a row differs from the table's first row of its kind."""
    first = next(r for r in table.rows if type(r.experiment) is type(row.experiment))
    usual = first.experiment.choices()
    return {
        key for key, value in row.experiment.choices().items() if usual.get(key, value) != value
    }


def _changed(row: Row, table: Table, changes: Changes) -> Row:
    defining = _defining(row, table)
    wanted = {key: value for key, value in changes.items() if key not in defining}
    unused = row.experiment.with_choices(wanted).idle_choices()
    experiment = row.experiment.with_choices({k: v for k, v in wanted.items() if k not in unused})
    against = row.against and _changed(row.against, table, changes)
    return row._replace(experiment=experiment, against=against)


@dataclass(frozen=True)
class Effect:
    """What the change from the `usual` tables to the `changed` ones did, in these `results`."""

    usual: Sequence[Table]
    changed: Sequence[Table]
    results: summaries.Results
    claims: Claims

    @cached_property
    def _archived(self) -> summaries.Results:
        """Those of the usual rows that the archive has, as it does not for a user's corpus."""
        archive, found = Archive.at(), dict[Any, Any]()
        for experiment in filter(archive.files_of, manifest.experiments(self.usual)):
            try:
                found |= summaries.grouped(archive.load([experiment]))
            except InputError as error:  # As with a user's own vectors.
                say(f"Not compared with the archive: {error}")
        return found

    @cached_property
    def _rows(self) -> list[tuple[Row, Row]]:
        """Each changed row that has scores, after the archived row that it was."""
        old, new = ({r.id: r for t in some for r in t.rows} for some in (self.usual, self.changed))
        return [
            (row, new[name])
            for name, row in old.items()
            if row.experiment != new[name].experiment
            and row.experiment in self._archived
            and not row.experiment.describes
        ]

    def rows(self) -> Iterator[dict[str, Any]]:
        """A difference pairs each of the user's runs with the archived one of its seed."""
        for old, new in self._rows:
            archived, yours = self._archived[old.experiment], self.results[new.experiment]
            new_runs, old_runs = summaries.sample(yours), summaries.sample(archived)
            gap = Contrast((new_runs.minus(old_runs),))
            shared = min(len(yours), len(archived))
            has_spread = shared > 1 or new.experiment.seeds == 1
            yield {
                "row": new.id,
                "system": new.system,
                "n": len(yours),
                "f1": float(new_runs.runs.mean()),
                "archived_f1": float(old_runs.runs.mean()),
                "shared_seeds": shared,
                "difference": gap.value,
                "interval": gap.on_these_documents().interval if has_spread else None,
                "general_interval": gap.in_general().interval,
            }

    @cached_property
    def _verdicts(self) -> list[tuple[Verdict, Verdict]]:
        """Before and after, for each claim on a changed row. Both are from these tables alone."""
        changed = {new.id for _, new in self._rows}
        before = judge(self.claims.claims, evidence.rows_of(self.usual, self._archived))
        after = judge(self.claims.claims, evidence.rows_of(self.changed, self.results))
        return [
            (old, new)
            for old, new in zip(before, after, strict=True)
            if new.evidence
            and not (old.here.missing or new.here.missing)
            and any(row.id in changed for row, _ in new.evidence.sides)
        ]

    def verdicts(self) -> Iterator[dict[str, Any]]:
        for old, new in self._verdicts:
            yield {
                "claim": new.claim.id,
                "rows": [row.id for row, _ in new.evidence.sides] if new.evidence else [],
                "archived_verdict": old.here.verdict,
                "archived_value": old.here.value,
                "verdict": new.here.verdict,
                "value": new.here.value,
                "turns": new.here.turns(old.here),
            }

    def data(self) -> dict[str, Any]:
        return {"rows": list(self.rows()), "verdicts": list(self.verdicts())}

    def tidy(self) -> dict[str, dict[str, Any]]:
        """Further cells of CSV, by row."""
        cells = {}
        for row in self.rows():
            low, high = row["interval"] or (None, None)
            change = {"change": row["difference"], "change_low": low, "change_high": high}
            cells[row["row"]] = {"archived_f1": row["archived_f1"]} | change
        return cells

    def sheets(self) -> list[Sheet]:
        rows = [
            {
                "Row": row["row"],
                "Your seeds": str(row["n"]),
                "Your F": f"{row['f1']:.2f}",
                "Archived F": f"{row['archived_f1']:.2f}",
                "Difference": f"{row['difference']:+.2f}",
                "On these documents": figures.interval(row["interval"], signed=True),
                "In general": figures.interval(row["general_interval"], signed=True),
            }
            for row in self.rows()
        ]
        verdicts = [
            {
                "Claim": new.claim.says,
                "Archived runs": _answer(old),
                "Your runs": _answer(new),
                "Turns": "yes" if new.here.turns(old.here) else "no",
            }
            for old, new in self._verdicts
        ]
        note = (
            "Both verdicts are on these documents, from this table's rows alone. One that is "
            "inconclusive only for want of seeds has not turned."
        )
        paired = "A difference is paired over the seeds that both have. Its intervals are 95%."
        sheets = [
            Sheet.of("Your changed rows beside the archive's", rows, [paired]),
            Sheet.of("Verdicts under your settings", verdicts, [note]),
        ]
        return [sheet for sheet in sheets if sheet.rows]


def _answer(verdict: Verdict) -> str:
    return f"{verdict.here.verdict}, {figures.measured(verdict.claim, verdict.here.value)}"
