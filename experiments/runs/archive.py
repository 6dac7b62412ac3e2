"""The committed runs: a compressed file for each row, a run a line, and a list of checksums."""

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

    def path(self, experiment: Experiment) -> Path:
        return self.folder / experiment.corpus / f"{experiment.name}.jsonl.xz"

    def files_of(self, experiment: Experiment) -> list[Path]:
        """A row's one file or, in an archive of format 1, a file for each of its runs."""
        if self.path(experiment).exists():
            return [self.path(experiment)]
        return sorted((self.folder / experiment.corpus / experiment.name).glob("seed-*.json"))

    def checksums(self) -> dict[str, str]:
        """By run. They show a run that is gone, and an edit that leaves the scores as they were."""
        try:
            return (
                dict(json.loads(files.read_text(self._listing))) if self._listing.exists() else {}
            )
        except (ValueError, TypeError) as error:
            raise InputError(f"{self._listing}: damaged ({error})") from None

    def stored(self, experiment: Experiment) -> list[Record]:
        """The records under an experiment's name, as their files have them, by seed."""
        found = []
        for path in self.files_of(experiment):
            if files.suffix(path) == ".json":
                found.append(records.read(path))
            else:
                found += [records.parse(line, path, n) for n, line in files.read_lines(path)]
        return sorted(found, key=lambda record: record["seed"])

    def present(self, experiment: Experiment) -> list[Record]:
        """The same in the current format, stale or not."""
        return [records.upgraded(record, experiment) for record in self.stored(experiment)]

    def load(self, experiments: Iterable[Experiment]) -> dict[Run, Record]:
        """Every run of these experiments. Each must have some, and none may be stale."""
        found = {}
        for experiment in experiments:
            if not (present := self.present(experiment)):
                raise InputError(
                    f"{experiment}: missing from the archive ({self.path(experiment)})"
                )
            for record in present:
                run = Run(experiment, record["seed"])
                if not run.has_settings_of(record):
                    raise InputError(f"{run}: {records.STALE} ({self.path(experiment)})")
                found[run] = record
        return found

    def add(self, finished: dict[Run, Record]) -> None:
        """Store these runs. Of a row's other runs, those on the same settings and inputs stay."""
        listed = self.checksums()
        for experiment in dict.fromkeys(run.experiment for run in finished):
            new = {r.seed: record for r, record in finished.items() if r.experiment == experiment}
            inputs = next(iter(new.values()))["inputs"]
            by_seed = {}
            for record in self.present(experiment):
                run = Run(experiment, record["seed"])
                listed.pop(str(run), None)
                if record["signature"] == run.signature(inputs):
                    by_seed[run.seed] = record
            by_seed = dict(sorted((by_seed | new).items()))
            files.write(self.path(experiment), "".join(map(records.line, by_seed.values())))
            listed |= {str(Run(experiment, s)): checksum(record) for s, record in by_seed.items()}
        files.write(self._listing, json.dumps(listed, indent=0, sort_keys=True) + "\n")
