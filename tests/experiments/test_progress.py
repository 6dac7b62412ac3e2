from types import SimpleNamespace

from experiments import progress
from experiments.papers.bgru.experiments import Bound
from experiments.papers.bgru.networks import Network
from experiments.runs import records, runner


def test_the_time_left_goes_by_each_runs_archived_time_and_not_by_compiling(
    monkeypatch, fresh_cache, capsys
):
    slow, quick = Network("sample-biotopes", "slow"), Bound("sample-biotopes", "quick")
    runs = [records.Run(slow, 0), *(records.Run(quick, seed) for seed in range(3))]
    seconds, clock = {slow: 600, quick: 40}, SimpleNamespace(now=0)

    def perform(work):
        compiling = 0 if clock.now else 500
        clock.now += compiling + sum(seconds[run.experiment] for run, _ in work)

    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(runner, "perform", perform)
    monkeypatch.setattr(runner, "expected_seconds", seconds.get)
    monkeypatch.setattr(runner, "cached", lambda _: {})
    monkeypatch.setattr(records, "read", str)
    runner.complete(runs, jobs=1)
    assert capsys.readouterr().err.splitlines() == [
        "4 of 4 runs to do, 1 at a time: about 0:12:00, plus compiling.",
        "Training: 1/4",
        "Training: 2/4, about 0:01:20 left",
        "Training: 3/4, about 0:00:40 left",
        "Training: 4/4, about 0:00:00 left",
    ]
