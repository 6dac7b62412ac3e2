"""Does an archive hold every run, unchanged, and do its predictions score as it says?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from experiments.corpora import registry
from experiments.corpora.downloads import Unavailable
from experiments.runs import records, workers
from experiments.runs.archive import Archive, checksum
from experiments.runs.experiment import Experiment
from experiments.runs.records import Record, Run
from preprocessing.errors import InputError


@dataclass
class Findings:
    checked: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def add(self, other: "Findings") -> None:
        self.checked += other.checked
        self.unchecked += other.unchecked
        self.problems += other.problems


def verify(
    experiments: Sequence[Experiment], archive: Archive, findings: Findings, jobs: int | None
) -> dict[Run, Record]:
    """Check their runs, fetching the corpora if need be. Return those that could be read."""
    results: dict[Run, Record] = {}
    listed = archive.checksums()
    for experiment in experiments:
        try:
            stored = archive.stored(experiment)
        except InputError as error:
            findings.problems.append(str(error))
            continue
        problems = list(_row_faults(experiment, stored, listed))
        findings.problems += [f"{problem} ({archive.path(experiment)})" for problem in problems]
        for record in (records.upgraded(record, experiment) for record in stored):
            run = Run(experiment, record["seed"])
            if run.has_settings_of(record):
                results[run] = record
            else:
                findings.problems.append(f"{run}: {records.STALE} ({archive.path(experiment)})")
    known = {path for experiment in experiments for path in archive.files_of(experiment)}
    strays = {*archive.folder.glob("*/*.xz"), *archive.folder.glob("*/*/*.json")} - known
    findings.problems += [f"{stray}: runs that no table reports" for stray in sorted(strays)]
    planned = len(records.planned_runs(experiments))
    findings.checked.append(
        f"the seeds, settings and checksums of {len(results)} runs; the design has {planned}"
    )
    _rescore(results, findings, jobs)
    return results


def _row_faults(
    experiment: Experiment, stored: Sequence[Record], listed: dict[str, str]
) -> Iterator[str]:
    """Seeds run from 0 without a gap, so that none can be dropped for its result."""
    seeds = [record["seed"] for record in stored]
    planned = records.planned_runs([experiment])
    for run in planned:
        is_due = run.seed <= max(seeds, default=0) or str(run) in listed
        if is_due and run.seed not in seeds:
            yield f"{run}: missing from the archive"
    for record in stored:
        run = Run(experiment, record["seed"])
        if run not in planned or seeds.count(run.seed) > 1:
            yield f"{run}: a run that no table reports"
        elif listed.get(str(run)) != checksum(record):
            yield f"{run}: changed since it was archived"


def _rescore(results: dict[Run, Record], findings: Findings, jobs: int | None) -> None:
    """Most of the time goes on tagging and parsing, so a worker takes a whole corpus."""
    import joblib

    by_corpus: dict[str, dict[Run, Record]] = defaultdict(dict)
    for run, record in results.items():
        by_corpus[run.experiment.corpus][run] = record
    at_hand = []
    for corpus, own in by_corpus.items():
        try:
            registry.load(corpus)  # Fetched here, since a worker shows no progress.
            at_hand.append((corpus, own))
        except Unavailable as error:
            findings.add(_unchecked(corpus, len(own), error))
    with workers.pool(min(jobs or joblib.cpu_count(), len(at_hand) or 1)) as parallel:
        for found in parallel(joblib.delayed(_rescored)(*work) for work in at_hand):
            findings.add(found)


def _rescored(corpus: str, results: dict[Run, Record]) -> Findings:
    try:
        problems = [f"{run}: {fault}" for run in results for fault in _faults(run, results[run])]
    except Unavailable as error:  # Some rows read more than the corpus, such as GDep's parses.
        return _unchecked(corpus, len(results), error)
    runs = f"{len(results)} runs on {registry.CORPORA[corpus].title}"
    return Findings(checked=[f"{runs}, scored again against the gold data"], problems=problems)


def _unchecked(corpus: str, count: int, error: Unavailable) -> Findings:
    cause, _, _ = str(error).partition("\n")
    runs = f"{count} runs on {registry.CORPORA[corpus].title}"
    return Findings(unchecked=[f"the predictions and inputs of the {runs}: {cause}"])


def _faults(run: Run, record: Record) -> Iterator[str]:
    if record["signature"] != run.signature():
        yield "stale; the corpus, tokeniser, analyser or vectors are not those that it ran on"
    else:
        yield from run.experiment.faults(record)
