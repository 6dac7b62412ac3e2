"""Does an archive hold every run, unchanged, and do its predictions score as it says?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from experiments.corpora.downloads import Unavailable
from experiments.corpora.registry import CORPORA
from experiments.runs.archive import Archive, checksum
from experiments.runs.records import Record, Run
from preprocessing.errors import InputError


@dataclass
class Findings:
    checked: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def verify(runs: Sequence[Run], archive: Archive, findings: Findings) -> dict[Run, Record]:
    """Check the runs, fetching their corpora if need be. Return those that could be read."""
    results, listed = {}, archive.checksums()
    for run in runs:
        try:
            results[run] = archive.read(run)
        except InputError as error:
            findings.problems.append(str(error))
            continue
        if listed.get(str(run)) != checksum(archive.stored(run)):
            findings.problems.append(f"{run}: changed since it was archived ({archive.path(run)})")
    strays = set(archive.folder.glob("*/*/*.json")) - set(map(archive.path, runs))
    findings.problems += [f"{stray}: a run that no table reports" for stray in sorted(strays)]
    findings.checked.append(f"the seeds, settings and checksums of {len(runs)} runs")

    for corpus in dict.fromkeys(run.experiment.corpus for run in results):
        own = [run for run in results if run.experiment.corpus == corpus]
        title = CORPORA[corpus].title
        try:
            findings.problems += [f"{r}: {fault}" for r in own for fault in _faults(r, results[r])]
            findings.checked.append(
                f"{len(own)} runs on {title}, scored again against the gold data"
            )
        except Unavailable as error:
            cause, _, _ = str(error).partition("\n")
            findings.unchecked.append(
                f"the predictions and inputs of the {len(own)} runs on {title}: {cause}"
            )
    return results


def _faults(run: Run, record: Record) -> Iterator[str]:
    if record["signature"] != run.signature():
        yield "stale; the corpus, tokeniser, analyser or vectors are not those that it ran on"
    else:
        yield from run.experiment.faults(record)
