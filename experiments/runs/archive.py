"""The committed runs: a record for each, and one list of their checksums."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from experiments.runs import records
from experiments.runs.experiment import Experiment, digest
from experiments.runs.records import Record, Run
from preprocessing import files
from preprocessing.errors import InputError

FOLDER = Path(__file__).parents[1] / "results"


def checksum(record: Record) -> str:
    """Of the content, so that a change of line ends or spacing does not matter."""
    return digest(record)[:16]


@dataclass(frozen=True)
class Archive:
    folder: Path

    @classmethod
    def at(cls, folder: Path | None = None) -> "Archive":
        """A user's archive, or ours."""
        return cls(folder or FOLDER)

    @property
    def _listing(self) -> Path:
        return self.folder / "checksums.json"

    def path(self, run: Run) -> Path:
        return self.folder / run.experiment.corpus / run.experiment.name / f"seed-{run.seed}.json"

    def checksums(self) -> dict[str, str]:
        """By run. They show an edit that leaves the scores as they were."""
        try:
            return (
                dict(json.loads(files.read_text(self._listing))) if self._listing.exists() else {}
            )
        except (ValueError, TypeError) as error:
            raise InputError(f"{self._listing}: damaged ({error})") from None

    def add(self, finished: dict[Run, Record]) -> None:
        listed = self.checksums()
        for run, record in finished.items():
            records.write(self.path(run), record)
            listed[str(run)] = checksum(record)
        files.write(self._listing, json.dumps(listed, indent=0, sort_keys=True) + "\n")

    def stored(self, run: Run) -> Record:
        """A run's record as its file has it."""
        if not self.path(run).exists():
            raise InputError(f"{run}: missing from the archive ({self.path(run)})")
        return records.read(self.path(run))

    def read(self, run: Run) -> Record:
        """Check the settings and the seed. `verify` checks the inputs too, from the corpora."""
        record = records.upgraded(self.stored(run), run.experiment)
        if record["signature"] != run.signature(record["inputs"]):
            cause = "its signature is not that of these settings"
            raise InputError(f"{run}: stale; {cause} ({self.path(run)})")
        return record

    def load(self, runs: Iterable[Run]) -> dict[Run, Record]:
        return {run: self.read(run) for run in runs}

    def present(self, experiment: Experiment) -> list[Record]:
        """Whatever the archive has under an experiment's name, stale or not."""
        runs = (run for run in records.runs_of([experiment]) if self.path(run).exists())
        return [records.upgraded(self.stored(run), experiment) for run in runs]
