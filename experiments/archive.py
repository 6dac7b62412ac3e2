"""The committed runs: a record for each, and one list of their checksums."""

import json
from collections.abc import Iterable
from pathlib import Path

from experiments import records
from experiments.manifest import GROUPS, Table
from experiments.records import Record, Run
from experiments.tasks import Experiment, digest
from preprocessing import files
from preprocessing.errors import InputError

FOLDER = Path(__file__).with_name("results")
_CHECKSUMS = "checksums.json"


def path(run: Run, folder: Path = FOLDER) -> Path:
    return folder / run.experiment.corpus / run.experiment.name / f"seed-{run.seed}.json"


def checksum(record: Record) -> str:
    """Of the content, so that a change of line ends or spacing does not matter."""
    return digest(record)[:16]


def checksums(folder: Path) -> dict[str, str]:
    """By run. They show an edit that leaves the scores as they were."""
    listing = folder / _CHECKSUMS
    try:
        return dict(json.loads(files.read_text(listing))) if listing.exists() else {}
    except (ValueError, TypeError) as error:
        raise InputError(f"{listing}: damaged ({error})") from None


def tables_of(folder: Path, tables: dict[str, Table]) -> dict[str, Table]:
    """The tables that an archive must hold. A user's own need not have the tuned ones."""
    if folder == FOLDER or any("/tuned, " in run for run in checksums(folder)):
        return tables
    return {name: table for name, table in tables.items() if name not in GROUPS["tuned"]}


def add(runs: Iterable[Run], folder: Path = FOLDER) -> None:
    """Copy finished runs from the cache."""
    listed = checksums(folder)
    for run in runs:
        record = records.read(run.cached())
        records.write(path(run, folder), record)
        listed[str(run)] = checksum(record)
    files.write(folder / _CHECKSUMS, json.dumps(listed, indent=0, sort_keys=True) + "\n")


def read(run: Run, folder: Path = FOLDER) -> Record:
    """Checks the settings and the seed. `verify` checks the inputs too, which takes the corpora."""
    if not (file := path(run, folder)).exists():
        raise InputError(f"{run}: missing from the archive ({file})")
    record = records.read(file)
    if record["signature"] != run.signature(record["inputs"]):
        raise InputError(f"{run}: stale; its signature is not that of these settings ({file})")
    return record


def load(runs: Iterable[Run], folder: Path = FOLDER) -> dict[Run, Record]:
    return {run: read(run, folder) for run in runs}


def present(experiment: Experiment) -> list[Record]:
    """Whatever the archive has under an experiment's name, stale or not."""
    paths = map(path, records.runs_of([experiment]))
    return [records.read(file) for file in paths if file.exists()]
