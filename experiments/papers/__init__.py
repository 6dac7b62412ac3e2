"""The papers of the study, a folder each. To add one, list it in `PAPERS`."""

from collections.abc import Iterable
from pathlib import Path

from experiments.analysis import claims, manifest
from experiments.analysis.claims import Claims
from experiments.analysis.manifest import Options, Table
from experiments.papers import bgru, cwblstm
from experiments.report import docs
from experiments.report.study import Study
from experiments.runs import records, runner, verification
from experiments.runs.archive import Archive
from experiments.runs.records import Run
from experiments.runs.verification import Findings
from preprocessing.errors import InputError
from preprocessing.messages import say

PAPERS = (bgru.PAPER, cwblstm.PAPER)


def tables(options: Options | None = None) -> dict[str, Table]:
    return {table.name: table for paper in PAPERS for table in paper.tables(options or Options())}


def select(names: Iterable[str], options: Options | None = None) -> list[Table]:
    """Tables by their names, or by that of a group. A name that selects no row is an error."""
    every = tables(options)
    chosen: dict[str, Table] = {}
    for name in names:
        named = [table for table in every.values() if name in (table.name, *table.groups, "all")]
        if not named:
            groups = dict.fromkeys(group for table in every.values() for group in table.groups)
            raise InputError(
                f"{name}: no such table; choose from {', '.join([*every, *groups])}, all"
            )
        if not any(table.rows for table in named):
            raise InputError(f"{name}: the sample has no corpus for this table; leave out --demo")
        chosen |= {table.name: table for table in named if table.rows}
    return list(chosen.values())


def runs_of(chosen: Iterable[Table], seeds: int | None = None) -> list[Run]:
    """The tables' runs, seed by seed across their rows."""
    runs = dict.fromkeys(
        run
        for table in chosen
        for run in records.runs_of(manifest.experiments([table]), table.seeds or seeds)
    )
    return sorted(runs, key=lambda run: run.seed)


def load_claims(extra: Path | None = None) -> Claims:
    """The papers' claims, and after them those of a reviewer's own file."""
    paths = [paper.claims for paper in PAPERS] + ([extra] if extra else [])
    return claims.load(paths, [row for table in tables().values() for row in table.rows])


def study(
    results: Path | None = None, extra_claims: Path | None = None, i2b2: Path | None = None
) -> Study:
    """The study as our archive has it, or as far as a user's own in `results` does.

    Runs on a licensed corpus are in no archive, so they come from the cache, or are done now.
    """
    known, archive, chosen = (
        load_claims(extra_claims),
        Archive.at(results),
        tables(Options(i2b2=i2b2)),
    )
    if results:
        chosen = _held_by(archive, chosen)
    runs = runs_of(chosen.values())
    found = archive.load(run for run in runs if not run.experiment.about_corpus.private)
    found |= runner.complete([run for run in runs if run not in found])
    return Study(PAPERS, chosen, found, known)


def _held_by(archive: Archive, every: dict[str, Table]) -> dict[str, Table]:
    def is_held(run: Run) -> bool:
        return run.experiment.about_corpus.private or archive.path(run).exists()

    held = {name: table for name, table in every.items() if all(map(is_held, runs_of([table])))}
    if not held:
        raise InputError(f"{archive.folder}: holds no whole table; fill it with `biorepro archive`")
    if lacking := [name for name in every if name not in held]:
        say(f"Left out, since {archive.folder} lacks some of their runs: {', '.join(lacking)}")
    return held


def verify(results: Path | None, checkout: Path | None) -> Findings:
    """Check an archive against the gold data, and the docs in a checkout against the archive."""
    findings, every = Findings(), tables()
    found = verification.verify(runs_of(every.values()), Archive.at(results), findings)
    if findings.problems:
        findings.unchecked.append("the tables, verdicts and docs, since they rest on those runs")
    else:
        docs.verify(Study(PAPERS, every, found, load_claims()), checkout, findings)
    return findings
