"""Runs on Slurm, through submitit. The nodes must share the cache and this installation."""

import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from typing import Any

from experiments import runner
from experiments.progress import say, track
from experiments.records import Run
from preprocessing.errors import InputError
from theano_backend import device
from theano_backend.cache import cache_folder

ATTEMPTS = 3
_SECONDS_BETWEEN_POLLS = 5


def complete(runs: Sequence[Run], partition: str) -> None:
    """One job a row. What a lost job leaves undone is submitted again."""
    import submitit

    if not (shutil.which("sbatch") and shutil.which("squeue")):
        raise InputError("sbatch and squeue are not on the PATH; run this on a Slurm login node")
    logs = cache_folder() / "slurm"
    executor = submitit.SlurmExecutor(logs)
    executor.update_parameters(
        job_name="biorepro", partition=partition, cpus_per_task=1, mem="3G", time=240
    )
    if device.chosen() == "gpu":
        executor.update_parameters(gpus_per_node=1, mem="16G")
    for attempt in range(ATTEMPTS):
        if attempt:
            say(f"{len(runs)} runs were lost; submitting them again.")
        try:
            jobs = executor.map_array(runner.perform, runner.rows(runs))
        except submitit.core.utils.FailedJobError as error:
            raise InputError(f"Slurm refused the jobs: {error}") from None
        try:
            list(track(_as_they_end(jobs), "Slurm jobs", len(jobs)))
        except KeyboardInterrupt:
            for job in jobs:
                job.cancel(check=False)
            raise
        if not (runs := runner.pending(runs)):
            return
    raise InputError(f"{runs[0]} failed {ATTEMPTS} times; the logs are in {logs}. A rerun resumes.")


def _as_they_end(jobs: Sequence[Any]) -> Iterator[str]:
    """Asks squeue, since submitit asks sacct, and would wait for ever where accounting is off."""
    waiting = {job.job_id for job in jobs}
    while waiting:
        time.sleep(_SECONDS_BETWEEN_POLLS)
        command = ["squeue", "--me", "--all", "--array", "--noheader", "--format=%i"]
        queue = subprocess.run(command, capture_output=True, text=True, check=False)
        if queue.returncode:
            say(f"squeue failed, and will be asked again: {queue.stderr.strip()}")
            continue
        ended = waiting - set(queue.stdout.split())
        waiting -= ended
        yield from ended
