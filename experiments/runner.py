"""Doing the runs that the cache lacks. Each is stored as it ends, so a table can always resume."""

import gc
import time
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import cache
from pathlib import Path

from experiments import archive, records
from experiments.progress import say, track
from experiments.records import Record, Run
from experiments.tasks import Experiment
from preprocessing.errors import InputError


@cache
def _warm_up(experiment: Experiment) -> None:
    experiment.warm_up()
    gc.collect()
    gc.freeze()  # Graphs and corpora stay, and joblib would scan them all after every run.


def perform(run: Run, path: Path) -> None:
    if _stored(run, path):  # Another table, running at the same time, has done it.
        return
    _warm_up(run.experiment)
    started = time.process_time()
    try:
        outcome = run.experiment.run(run.seed)
    except FloatingPointError as error:
        raise InputError(f"{run}: training diverged; {error}") from None
    seconds = round(time.process_time() - started, 3)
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


def complete(
    runs: Sequence[Run], jobs: int | None = None, slurm: str | None = None
) -> dict[Run, Record]:
    """The record of every run, from the cache or from training now; never from the archive."""
    if todo := pending(runs):
        import joblib

        jobs = min(jobs or joblib.cpu_count(), len(todo))
        plan = f"{len(todo)} of {len(runs)} runs to do"
        if slurm is not None:
            from experiments import cluster

            say(f"{plan}, on Slurm.")
            cluster.complete(todo, slurm)
        else:
            seconds = round(expected_seconds(todo) / jobs)
            estimate = f": about {timedelta(seconds=seconds)}, plus compiling" if seconds else ""
            say(f"{plan}, {jobs} at a time{estimate}.")
            parallel = joblib.Parallel(jobs, return_as="generator_unordered", batch_size=1)
            finished = parallel(joblib.delayed(perform)(run, run.cached()) for run in todo)
            list(track(finished, "Training", len(todo)))
    return {run: records.read(run.cached()) for run in runs}
