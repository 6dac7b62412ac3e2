"""`biorepro verify`: does the archive hold what the docs say, and do its predictions score so?"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from experiments import archive, claims, manifest, records
from experiments.downloads import Unavailable
from experiments.records import Record, Run
from experiments.report import docs
from experiments.study import Study
from experiments.tasks.entities import Description
from preprocessing.errors import InputError


@dataclass
class Outcome:
    checked: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def verify(folder: Path, checkout: Path | None) -> Outcome:
    outcome, tables = Outcome(), archive.tables_of(folder, manifest.tables())
    runs = records.runs_of(manifest.experiments(tables.values()))
    results, listed = {}, archive.checksums(folder)
    for run in runs:
        try:
            results[run] = archive.read(run, folder)
        except InputError as error:
            outcome.problems.append(str(error))
            continue
        if listed.get(str(run)) != archive.checksum(results[run]):
            outcome.problems.append(
                f"{run}: changed since it was archived ({archive.path(run, folder)})"
            )
    strays = set(folder.glob("*/*/*.json")) - {archive.path(run, folder) for run in runs}
    outcome.problems += [f"{stray}: a run that no table reports" for stray in sorted(strays)]
    outcome.checked.append(f"the seeds, settings and checksums of {len(runs)} runs")

    for corpus in dict.fromkeys(run.experiment.corpus for run in results):
        own = [run for run in results if run.experiment.corpus == corpus]
        name = manifest.CORPORA[corpus]
        try:
            outcome.problems += [
                f"{run}: {fault}" for run in own for fault in _rescore(run, results[run])
            ]
            outcome.checked.append(f"{len(own)} runs on {name}, scored again against the gold data")
        except Unavailable:
            outcome.unchecked.append(
                f"{name} is not at hand (see `make data`), so the predictions and inputs of its "
                f"{len(own)} runs were not checked; their archived counts were taken on trust"
            )

    if outcome.problems:
        outcome.unchecked.append("the tables, verdicts and docs, since they rest on those runs")
        return outcome
    study = Study(tables, results, claims.load())
    blocks = docs.blocks(study)
    outcome.checked.append(
        f"{len(tables)} tables and {len(study.verdicts)} verdicts, computed again"
    )
    if checkout is None:
        outcome.unchecked.append("the README and docs, which are only in a checkout")
    elif tables.keys() != manifest.tables().keys():
        outcome.unchecked.append("the README and docs, since this archive lacks the tuned tables")
    else:
        outcome.problems += docs.mismatches(study, blocks, checkout)
        outcome.checked.append("the results that the README and docs print")
    return outcome


def _rescore(run: Run, record: Record) -> Iterator[str]:
    experiment, stored = run.experiment, record["documents"]
    if record["signature"] != run.signature():
        yield "stale; the corpus, tokeniser, analyser or vectors are not those that it ran on"
        return
    if isinstance(experiment, Description) and experiment.run(0)["figures"] != record.get(
        "figures"
    ):
        yield "its figures are not those of the corpus"
    try:
        counts = experiment.count(
            {name: document["predicted"] for name, document in stored.items()}
        )
    except (KeyError, TypeError, ValueError) as error:
        yield f"a prediction is malformed, or names no entity ({error!r})"
        return
    for name in sorted(counts.keys() ^ stored.keys()):
        yield f"the document {name} is in only one of the run and the corpus"
    for name in sorted(counts.keys() & stored.keys()):
        if list(counts[name]) != stored[name]["counts"]:
            yield f"{name} scores {list(counts[name])} (TP, FP, FN), not {stored[name]['counts']}"
