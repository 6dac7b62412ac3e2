"""Runs on Slurm, through submitit. The nodes must share the cache and this installation."""

import shutil
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from experiments.cache import cache_folder
from experiments.progress import track
from preprocessing.errors import InputError
from preprocessing.messages import say
from theano_backend import engines

_SECONDS_BETWEEN_POLLS = 5


def logs() -> Path:
    return cache_folder() / "slurm"


def do(function: Callable[[Any], None], work: Sequence[Any], partition: str) -> None:
    """Submit a job for each piece of work, and wait until all have ended, well or not."""
    import submitit

    if not (shutil.which("sbatch") and shutil.which("squeue")):
        raise InputError("sbatch and squeue are not on the PATH; run this on a Slurm login node")
    executor = submitit.SlurmExecutor(logs())
    # submitit would send a wckey of its own, which some clusters refuse.
    executor.update_parameters(
        job_name="biorepro", partition=partition, cpus_per_task=1, mem="3G", time=240, wckey=None
    )
    if engines.device() == "gpu":
        executor.update_parameters(gpus_per_node=1, mem="16G")
    try:
        jobs = executor.map_array(function, work)
    except submitit.core.utils.FailedJobError as error:
        raise InputError(f"Slurm refused the jobs: {error}") from None
    try:
        list(track(_as_they_end(jobs), "Slurm jobs", len(jobs)))
    except KeyboardInterrupt:
        for job in jobs:
            job.cancel(check=False)
        raise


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
