"""Resubmitting, against a stand-in for Slurm that does jobs at once, or loses them."""

from types import SimpleNamespace

import pytest
import submitit

from experiments import papers
from experiments.analysis import manifest
from experiments.runs import cluster, records, runner
from preprocessing.errors import InputError

ROWS = papers.tables(manifest.Options(demo=True))["table1"].rows[-2:]
RUNS = records.runs_of(row.experiment for row in ROWS)


@pytest.fixture
def slurm(fresh_cache, tmp_path, monkeypatch):
    """`losses` says how many jobs of each submission are lost; `sizes` notes the submissions."""
    state = SimpleNamespace(losses=[], sizes=[], parameters={})

    class Executor:
        def __init__(self, folder):
            self.update_parameters = state.parameters.update

        def map_array(self, function, work):
            state.sizes.append(len(work))
            for job in list(work)[state.losses.pop(0) :]:
                function(job)
            return [SimpleNamespace(job_id=f"1_{n}") for n in range(len(work))]

    for name in ("sbatch", "squeue"):
        (tmp_path / name).write_text("#!/bin/sh\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(submitit, "SlurmExecutor", Executor)
    monkeypatch.setattr(cluster, "_SECONDS_BETWEEN_POLLS", 0)
    return state


def test_only_a_lost_job_is_submitted_again(slurm):
    slurm.losses = [1, 0]
    assert list(runner.complete(RUNS, slurm="main")) == RUNS
    assert slurm.sizes == [2, 1]
    assert slurm.parameters["wckey"] is None


def test_a_job_that_keeps_failing_is_named_and_the_others_are_kept(slurm):
    slurm.losses = [1, 1, 1]
    with pytest.raises(InputError, match="sample-biotopes/floor, seed 0 failed 3 times"):
        runner.complete(RUNS, slurm="main")
    assert runner.pending(RUNS) == RUNS[:1]
