"""A run's signature, and its record as JSON: a file of the cache, or a line of the archive."""

import json
import platform
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from experiments.cache import cache_folder
from experiments.runs.experiment import Experiment, digest
from preprocessing import files
from preprocessing.errors import InputError
from theano_backend import engines

FORMAT = 2
STALE = "stale; its signature is not that of these settings"
_SIGNED = ("settings", "seed", "inputs", "revision")
Record = dict[str, Any]


class Run(NamedTuple):
    experiment: Experiment
    seed: int

    def __str__(self) -> str:
        return f"{self.experiment}, seed {self.seed}"

    def cached(self) -> Path:
        """Named by its signature, so that a change of anything in it finds no old run."""
        return cache_of(self.experiment) / f"seed-{self.seed}-{self.signature()[:20]}.json"

    def signed(self, inputs: str | None = None) -> Record:
        """What the signature covers. Passing `inputs` spares reading the corpus."""
        return {
            "settings": self.experiment.settings(),
            "seed": self.seed,
            "inputs": inputs or _inputs(self.experiment),
            "revision": self.experiment.revision,
        }

    def signature(self, inputs: str | None = None) -> str:
        return digest(self.signed(inputs))

    def has_settings_of(self, record: Record) -> bool:
        """Check all of a record's signature but its inputs, for which the corpus must be read."""
        return bool(record["signature"] == self.signature(record["inputs"]))


def cache_of(experiment: Experiment) -> Path:
    """Engines and devices round differently, so each has its own runs."""
    runs = cache_folder() / "runs" / f"{engines.current().name}-{engines.device()}"
    return runs / experiment.corpus / experiment.name


def runs_of(experiments: Iterable[Experiment], seeds: int | None = None) -> list[Run]:
    """Seed by seed, so that an interrupted table has its first seeds in every row."""
    runs = []
    for experiment in dict.fromkeys(experiments):
        is_random = experiment.seeds > 1
        usual = min(experiment.seeds, experiment.planned or experiment.seeds)
        count = seeds if seeds and is_random else usual
        runs += [Run(experiment, seed) for seed in range(count)]
    return sorted(runs, key=lambda run: run.seed)


def planned_runs(experiments: Iterable[Experiment]) -> list[Run]:
    """The runs of the design, seed by seed."""
    runs = (run for each in experiments for run in runs_of([each], each.planned))
    return sorted(runs, key=lambda run: run.seed)


def upgraded(record: Record, experiment: Experiment) -> Record:
    """A record in the current format. One of format 1 left out some settings, and named others
    differently. It is signed again, if its old signature holds."""
    if record["format"] == FORMAT:
        return record
    signed = {name: record.get(name) for name in _SIGNED}
    if digest(signed) != record["signature"]:
        return record
    signed["settings"] = experiment.settings_from_format_1(record["settings"])
    return record | signed | {"format": FORMAT, "signature": digest(signed)}


@cache
def _inputs(experiment: Experiment) -> str:
    return experiment.inputs()


def environment() -> Record:
    """Recorded beside a run, but not part of its signature."""
    packages = ("biorepro", *engines.current().packages, "numpy", "scikit-learn")
    return {
        "backend": engines.current().name,
        "device": engines.device_name(),
        "machine": platform.machine(),
        "python": platform.python_version(),
        "versions": {name: metadata.version(name) for name in packages},
    }


def line(record: Record) -> str:
    return json.dumps(record, separators=(",", ":")) + "\n"


def write(path: Path, record: Record) -> None:
    files.write(path, line(record))


def read(path: Path) -> Record:
    return parse(files.read_text(path), path)


def parse(text: str, path: Path, first_line: int = 1) -> Record:
    try:
        record = json.loads(text)
        if record["format"] > FORMAT:
            raise InputError(f"{path}: has format {record['format']}, from a newer biorepro")
        for field in ("signature", "inputs", "seconds", "seed"):
            record[field]
        for document in record["documents"].values():
            if [type(n) for n in document["counts"]] != [int] * 3 or "predicted" not in document:
                raise TypeError("a document needs three counts and its predictions")
    except json.JSONDecodeError as error:
        number = first_line + error.lineno - 1
        raise InputError.at(path, number, f"a damaged run record: {error.msg}") from None
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError.at(path, first_line, f"a damaged run record: {error!r}") from None
    return record
