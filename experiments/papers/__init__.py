"""The papers of the study, a folder each. To add one, list it in `PAPERS`."""

from collections.abc import Iterable
from pathlib import Path

from experiments.analysis import claims, manifest, summaries
from experiments.analysis.claims import Claims
from experiments.analysis.manifest import Options, Row, Table
from experiments.papers import bgru, cwblstm
from experiments.report import docs
from experiments.report.study import Study
from experiments.runs import records, runner, verification
from experiments.runs.archive import Archive
from experiments.runs.experiment import Experiment
from experiments.runs.records import Record, Run
from experiments.runs.verification import Findings
from preprocessing.errors import InputError
from preprocessing.messages import say

PAPERS = (bgru.PAPER, cwblstm.PAPER)


def tables(options: Options | None = None) -> dict[str, Table]:
    return {table.name: table for paper in PAPERS for table in paper.tables(options or Options())}


def select(names: Iterable[str], options: Options | None = None) -> list[Table]:
    """Tables by their names, or by that of a group. A name that selects no row is an error."""
    every, usual = tables(options), tables()
    chosen: dict[str, Table] = {}
    for name in names:
        named = [
            table.name for table in usual.values() if name in (table.name, *table.groups, "all")
        ]
        if not named:
            groups = (group for table in usual.values() for group in table.groups)
            choices = ", ".join(dict.fromkeys([*usual, *groups, "all"]))
            raise InputError(f"{name}: no such table; choose from {choices}")
        filled = {each: every[each] for each in named if each in every and every[each].rows}
        if not filled:
            flag = "--train" if options and options.own else "--demo"
            raise InputError(f"{name}: this is of particular corpora; leave out {flag}")
        chosen |= filled
    return list(chosen.values())


def row(name: str) -> Row:
    """A row by its id, such as disease/cwblstm, or by its place in the archive, ncbi/cwblstm."""
    rows = [row for table in tables().values() for row in table.rows]
    known = {key: row for row in rows for key in (row.id, str(row.experiment))}
    if name not in known:
        raise InputError(manifest.no_such_row(name, known))
    return known[name]


def runs_of(chosen: Iterable[Table], seeds: int | None = None) -> list[Run]:
    """The tables' runs, seed by seed across their rows."""
    runs = dict.fromkeys(
        run
        for table in chosen
        for run in records.runs_of(manifest.experiments([table]), table.seeds or seeds)
    )
    return sorted(runs, key=lambda run: run.seed)


def load_claims(extra: Path | None = None) -> Claims:
    """The papers' claims and our deviations, and after them a reviewer's own claims."""
    paths = [paper.folder / name for paper in PAPERS for name in ("claims.toml", "deviations.toml")]
    rows = [row for table in tables().values() for row in table.rows]
    return claims.load([*paths, extra] if extra else paths, rows)


def study(
    results: Path | None = None,
    extra_claims: Path | None = None,
    i2b2: Path | None = None,
    fresh: bool = False,
) -> Study:
    """The study as our archive has it; or as far as a user's own, or their `fresh` runs, do.

    Runs on a licensed corpus are in no archive, so they come from the cache, or are done now.
    """
    known, every = load_claims(extra_claims), tables(Options(i2b2=i2b2))
    experiments = manifest.experiments(every.values())
    public = [experiment for experiment in experiments if not experiment.about_corpus.private]
    if fresh:
        found = {run: r for each in public for run, r in runner.finished(each).items()}
        if not found:
            raise InputError(
                "you have no fresh runs yet; train a table first, as with `make table1`"
            )
    elif results:
        found = _users_archive(Archive.at(results), public)
    else:
        found = Archive.at().load(public)
    licensed = [run for run in runs_of(every.values()) if run.experiment.about_corpus.private]
    found |= runner.complete(licensed)
    made = Study(PAPERS, every, summaries.grouped(found), known, ours=not (fresh or results))
    if lacking := [name for name in every if name not in made.tables]:
        say(f"Left out, since some of their rows have no runs: {', '.join(lacking)}")
    if licensed:
        say("The clinical rows are your own runs, on your copy of i2b2.")
    return made


def _users_archive(archive: Archive, experiments: Iterable[Experiment]) -> dict[Run, Record]:
    """Whatever runs it holds. An earlier release may have made them with other maths."""
    found = {Run(e, record["seed"]): record for e in experiments for record in archive.present(e)}
    if not found:
        raise InputError(f"{archive.folder}: holds no runs; fill it with `biorepro archive`")
    if stale := [run for run, record in found.items() if not run.has_settings_of(record)]:
        say(
            f"{len(stale)} runs in {archive.folder}, such as {stale[0]}, are of other settings or "
            "an earlier revision of their model. They are read as they are."
        )
    return found


def verify(results: Path | None, checkout: Path | None, jobs: int | None = None) -> Findings:
    """Check an archive against the gold data, and the docs in a checkout against the archive."""
    findings, every = Findings(), tables()
    experiments = manifest.experiments(every.values())
    found = verification.verify(experiments, Archive.at(results), findings, jobs)
    if findings.problems:
        findings.unchecked.append("the tables, verdicts and docs, since they rest on those runs")
    else:
        docs.verify(
            Study(PAPERS, every, summaries.grouped(found), load_claims()), checkout, findings
        )
    return findings
