"""Doing the runs that the cache lacks. Each is stored as it ends, so a table can always resume."""

import gc
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import cache, partial
from pathlib import Path

import numpy as np

from experiments import archive, records
from experiments.progress import say, track
from experiments.records import Record, Run
from experiments.tasks import Experiment
from preprocessing.errors import InputError
from theano_backend import device, together

_SEEDS_AT_ONCE = 32


@cache
def _warm_up(experiment: Experiment) -> None:
    experiment.warm_up()
    gc.collect()
    gc.freeze()  # Graphs and corpora stay, and joblib would scan them all after every run.


def side_by_side() -> bool:
    """Whether seeds share their steps. On a CPU, mapping their joint buffers doubles the time."""
    return device.chosen() == "gpu"


def perform(work: Sequence[tuple[Run, Path]]) -> None:
    """Runs of one experiment, and where to store them."""
    work = [job for job in work if not _stored(*job)]  # Another table may have done some by now.
    if side_by_side() and work:
        together.run([partial(_perform, *job, len(work)) for job in work])
    else:
        for run, path in work:
            if not device.JAX:  # JAX would compile shapes that no run has.
                _warm_up(run.experiment)
            _perform(run, path)


def _perform_share(work: Sequence[tuple[Run, Path]], weight: float) -> float:
    """Work ends in any order, so each part brings its weight back for the progress bar."""
    perform(work)
    return weight


def _perform(run: Run, path: Path, sharing: int = 1) -> None:
    clock = time.perf_counter if device.JAX else time.process_time
    started = clock()
    try:
        outcome = run.experiment.run(run.seed)
    except FloatingPointError as error:
        raise InputError(f"{run}: training diverged; {error}") from None
    seconds = round((clock() - started) / sharing, 3)
    record = {"format": records.FORMAT, "signature": run.signature(), **run.signed()}
    records.write(
        path, record | {"environment": records.environment(), "seconds": seconds} | outcome
    )


def _stored(run: Run, path: Path) -> Record | None:
    """A damaged file in the cache counts as no run."""
    try:
        record = records.read(path)
    except (FileNotFoundError, InputError):
        return None
    return record if record["signature"] == run.signature() else None


def pending(runs: Iterable[Run]) -> list[Run]:
    return [run for run in runs if not _stored(run, run.cached())]


def expected_seconds(runs: Iterable[Run]) -> float:
    """Processor time, going by the archive's first seed of each."""
    paths = (archive.path(Run(run.experiment, 0)) for run in runs)
    return sum(records.read(path)["seconds"] for path in paths if path.exists())


def rows(runs: Iterable[Run]) -> list[list[tuple[Run, Path]]]:
    """The runs as work for `perform`, an experiment's seeds together."""
    seeds = defaultdict(list)
    for run in runs:
        seeds[run.experiment, run.seed // _SEEDS_AT_ONCE].append((run, run.cached()))
    return list(seeds.values())


def complete(
    runs: Sequence[Run], jobs: int | None = None, slurm: str | None = None
) -> dict[Run, Record]:
    """The record of every run, from the cache or from training now; never from the archive."""
    if todo := pending(runs):
        import joblib

        work = rows(todo) if side_by_side() else [[(run, run.cached())] for run in todo]
        # JAX spreads one process's work over the device, and each process compiles for itself.
        jobs = min(jobs or (1 if device.JAX else joblib.cpu_count()), len(work))
        plan = f"{len(todo)} of {len(runs)} runs to do"
        if slurm is not None:
            from experiments import cluster

            say(f"{plan}, on Slurm.")
            cluster.complete(todo, slurm)
        else:
            expected = [expected_seconds(run for run, _ in part) for part in work]
            seconds = 0 if device.JAX else round(sum(expected) / jobs)
            estimate = f": about {timedelta(seconds=seconds)}, plus compiling" if seconds else ""
            how = "a row's seeds together" if side_by_side() else f"{jobs} at a time"
            where = f", through JAX on {device.name()}" if device.JAX else ""
            say(f"{plan}, {how}{where}{estimate}.")
            parallel = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)
            costs = np.maximum(expected, 1)  # The archive may lack a row.
            finished = parallel(map(joblib.delayed(_perform_share), work, costs / costs.mean()))
            list(track(finished, "Training", len(work), weight=float))
    return {run: records.read(run.cached()) for run in runs}
