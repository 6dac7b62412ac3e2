"""A run's signature, and its record on disk: one JSON file a run, in the cache or the archive."""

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
_SIGNED = ("settings", "seed", "inputs", "revision")
Record = dict[str, Any]


class Run(NamedTuple):
    experiment: Experiment
    seed: int

    def __str__(self) -> str:
        return f"{self.experiment.corpus}/{self.experiment.name}, seed {self.seed}"

    def cached(self) -> Path:
        """Named by its signature, so that a change of anything in it finds no old run.

        Engines and devices round differently, so each has its own runs.
        """
        runs = cache_folder() / "runs" / f"{engines.current().name}-{engines.device()}"
        folder = runs / self.experiment.corpus / self.experiment.name
        return folder / f"seed-{self.seed}-{self.signature()[:20]}.json"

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


def runs_of(experiments: Iterable[Experiment], seeds: int | None = None) -> list[Run]:
    """Seed by seed, so that an interrupted table has its first seeds in every row."""
    runs = []
    for experiment in dict.fromkeys(experiments):
        is_random = experiment.seeds > 1
        count = seeds if seeds and is_random else experiment.seeds
        runs += [Run(experiment, seed) for seed in range(count)]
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


def write(path: Path, record: Record) -> None:
    """A field a line, and a document a line, so that a change shows in a diff."""

    def entries(items: Record) -> list[str]:
        return [f"{json.dumps(k)}:{json.dumps(v, separators=(',', ':'))}" for k, v in items.items()]

    head = entries({name: value for name, value in record.items() if name != "documents"})
    documents = ",\n".join(entries(record["documents"]))
    files.write(path, "{" + ",\n".join([*head, f'"documents":{{\n{documents}}}']) + "}\n")


def read(path: Path) -> Record:
    try:
        record = json.loads(files.read_text(path))
        if record["format"] > FORMAT:
            raise InputError(f"{path}: has format {record['format']}, from a newer biorepro")
        for field in ("signature", "inputs", "seconds"):
            record[field]
        for document in record["documents"].values():
            if [type(n) for n in document["counts"]] != [int] * 3 or "predicted" not in document:
                raise TypeError("a document needs three counts and its predictions")
    except json.JSONDecodeError as error:
        raise InputError.at(path, error.lineno, f"a damaged run record: {error.msg}") from None
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: a damaged run record: {error!r}") from None
    return record
