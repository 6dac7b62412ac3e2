"""Doing the runs that the cache lacks. Each is stored as it ends, so a table can always resume."""

import gc
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Protocol

import numpy as np
from rich.console import RenderableType

from experiments.cache import check_writable
from experiments.progress import track
from experiments.runs import cluster, records, workers
from experiments.runs.archive import Archive
from experiments.runs.experiment import Experiment, run_clock
from experiments.runs.records import Record, Run
from preprocessing.errors import InputError
from preprocessing.messages import say
from theano_backend import engines
from theano_backend.engines.jax import together

_SEEDS_AT_ONCE = 32
_SLURM_ATTEMPTS = 3


class Job(NamedTuple):
    """A run, and where to store it."""

    run: Run
    path: Path


class Done(NamedTuple):
    """Some runs have ended. `weight` is their share of the work, where the mean share is 1."""

    runs: list[Run]
    weight: float


class Watcher(Protocol):
    """Is told of runs as they end. At a terminal it is drawn under the progress bar."""

    def add(self, results: Mapping[Run, Record]) -> None: ...

    def whole_seeds(self) -> int: ...

    def __rich__(self) -> RenderableType: ...


@cache
def _warm_up(experiment: Experiment) -> None:
    experiment.warm_up()
    gc.collect()
    gc.freeze()  # Graphs and corpora stay, and joblib would scan them all after every run.


def side_by_side() -> bool:
    """Whether seeds share their steps. On a CPU, mapping their joint buffers doubles the time."""
    return engines.device() == "gpu"


def perform(jobs: Sequence[Job]) -> None:
    """Do some runs of one experiment."""
    jobs = [job for job in jobs if not _stored(job)]  # Another table may have done some by now.
    if side_by_side() and jobs and not jobs[0].run.experiment.runs_alone:
        together.run([partial(_perform, job, len(jobs)) for job in jobs])
        return
    for job in jobs:
        if not engines.current().fixed_shapes:  # A warm-up would compile shapes that no run has.
            _warm_up(job.run.experiment)
        _perform(job)


def _perform_share(jobs: Sequence[Job], weight: float) -> Done:
    """Work ends in any order, so each part brings its weight back for the progress bar."""
    perform(jobs)
    return Done([job.run for job in jobs], weight)


def _perform(job: Job, sharing: int = 1) -> None:
    run = job.run
    clock = run_clock()
    started = clock()
    try:
        outcome = run.experiment.run(run.seed)
    except FloatingPointError as error:
        raise InputError(f"{run}: training diverged; {error}") from None
    seconds = round((clock() - started) / sharing, 3)
    record = {"format": records.FORMAT, "signature": run.signature(), **run.signed()}
    record |= {"environment": records.environment(), "seconds": seconds}
    records.write(job.path, record | outcome)


def _stored(job: Job) -> Record | None:
    """A damaged file in the cache counts as no run."""
    try:
        record = records.read(job.path)
    except (OSError, InputError):
        return None
    return record if record["signature"] == job.run.signature() else None


def cached(runs: Iterable[Run]) -> dict[Run, Record]:
    """The records of those of the runs that the cache has."""
    return {run: record for run in runs if (record := _stored(Job(run, run.cached())))}


def pending(runs: Iterable[Run]) -> list[Run]:
    return [run for run in runs if not _stored(Job(run, run.cached()))]


def finished(experiment: Experiment, first: int = 0) -> dict[Run, Record]:
    """An experiment's cached runs from the seed `first` on, up to the first that is lacking."""
    found: dict[Run, Record] = {}
    if records.cache_of(experiment).exists():  # Otherwise its corpus need not be read.
        while more := cached([Run(experiment, first + len(found))]):
            found |= more
    return found


@cache
def expected_seconds(experiment: Experiment) -> float:
    """A run's mean processor time in the archive; 0 if the archive lacks it."""
    return fmean([record["seconds"] for record in Archive.at().stored(experiment)] or [0])


def _by_row(runs: Iterable[Run]) -> list[list[Job]]:
    """The runs as work for `perform`, an experiment's seeds together."""
    seeds = defaultdict(list)
    for run in runs:
        seeds[run.experiment, run.seed // _SEEDS_AT_ONCE].append(Job(run, run.cached()))
    return list(seeds.values())


def _on_slurm(runs: Sequence[Run], partition: str) -> None:
    """One job a row. What a lost job leaves undone is submitted again."""
    for attempt in range(_SLURM_ATTEMPTS):
        if attempt:
            say(f"{len(runs)} runs were lost; submitting them again.")
        cluster.do(perform, _by_row(runs), partition)
        if not (runs := pending(runs)):
            return
    raise InputError(
        f"{runs[0]} failed {_SLURM_ATTEMPTS} times; the logs are in {cluster.logs()}. "
        "A rerun resumes."
    )


def _here(runs: Sequence[Run], jobs: int | None, plan: str, watcher: Watcher | None) -> None:
    import joblib

    engine = engines.current()
    work = _by_row(runs) if side_by_side() else [[Job(run, run.cached())] for run in runs]
    jobs = min(jobs or (1 if engine.fixed_shapes else joblib.cpu_count()), len(work))
    expected = [sum(expected_seconds(job.run.experiment) for job in part) for part in work]
    plan += ", a row's seeds together" if side_by_side() else f", {jobs} at a time"
    if engine.fixed_shapes:
        plan += f", through {engine.name} on {engines.device_name()}"
    elif seconds := round(sum(expected) / jobs):
        plan += f": about {timedelta(seconds=seconds)}, plus compiling"
    say(f"{plan}.")
    costs = np.maximum(expected, 1)
    with workers.pool(jobs, return_as="generator_unordered") as parallel:
        ended = parallel(map(joblib.delayed(_perform_share), work, costs / costs.mean()))
        for done in track(ended, "Training", len(work), weight=lambda d: d.weight, below=watcher):
            if watcher:
                _tell(watcher, done.runs)


def _tell(watcher: Watcher, runs: Sequence[Run]) -> None:
    before = watcher.whole_seeds()
    watcher.add(cached(runs))
    if not before and (whole := watcher.whole_seeds()):
        say(f"Every row has a first run: `--seeds {whole}`, or SEEDS={whole}, prints it at once.")


def complete(
    runs: Sequence[Run],
    jobs: int | None = None,
    slurm: str | None = None,
    watcher: Watcher | None = None,
) -> dict[Run, Record]:
    """The record of every run, from the cache or from training now; never from the archive."""
    results = cached(runs)
    if watcher:
        watcher.add(results)
    if todo := [run for run in runs if run not in results]:
        check_writable(todo[0].cached().parent)
        plan = f"{len(todo)} of {len(runs)} runs to do"
        if slurm is None:
            _here(todo, jobs, plan, watcher)
        else:
            say(f"{plan}, on Slurm.")
            _on_slurm(todo, slurm)
    return {run: results.get(run) or records.read(run.cached()) for run in runs}
