"""Filling an archive: from the cache, or by training what the design plans and it lacks."""

from collections.abc import Sequence

from experiments.runs import records, runner
from experiments.runs.archive import Archive
from experiments.runs.experiment import Experiment
from experiments.runs.records import Record, Run
from preprocessing.errors import InputError


def copy(archive: Archive, experiments: Sequence[Experiment]) -> int:
    """Copy each row's cached runs, from seed 0 on, and count them."""
    found: dict[Run, Record] = {}
    for experiment in experiments:
        if not (finished := _planned(experiment, first=0)):
            raise InputError(f"{experiment} has no run in the cache; train its table first")
        found |= finished
    archive.add(found)
    return len(found)


def complete(
    archive: Archive, experiments: Sequence[Experiment], jobs: int | None, slurm: str | None
) -> int:
    """Train the planned runs that the archive lacks or has stale, add them, and count them.

    If the training is interrupted, the runs that have ended are still added.
    """
    held = {experiment: _current_seeds(archive, experiment) for experiment in experiments}
    todo = [run for run in records.planned_runs(experiments) if run.seed >= held[run.experiment]]
    try:
        runner.complete(todo, jobs, slurm)
    finally:
        found = {run: r for e, first in held.items() for run, r in _planned(e, first).items()}
        archive.add(found)
    return len(found)


def _current_seeds(archive: Archive, experiment: Experiment) -> int:
    """How many seeds, from 0 on, the archive has with today's signature."""
    signatures = {record["signature"] for record in archive.present(experiment)}
    seeds = 0
    while Run(experiment, seeds).signature() in signatures:
        seeds += 1
    return seeds


def _planned(experiment: Experiment, first: int) -> dict[Run, Record]:
    planned = set(records.planned_runs([experiment]))
    return {run: r for run, r in runner.finished(experiment, first).items() if run in planned}
