"""PyTensor with JAX, on the CPU: `make test BACKEND=jax`."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import bgru_attention
import cwblstm
from bgru_attention.instances import Instance
from bgru_attention.network import Network
from bgru_attention.settings import Settings
from experiments import papers
from experiments.analysis import manifest
from experiments.benchmarks.gpu import parity
from experiments.corpora import samples
from experiments.runs import records, runner
from preprocessing.document import Document
from theano_backend import engines
from theano_backend.engines.jax import together
from theano_backend.errors import SetupError

ROOT = Path(__file__).parents[2]
TEXT = "Listeria monocytogenes was isolated from raw milk."


def test_the_rehearsal_of_gpu_check_finds_every_setting_as_in_theano(biorepro):
    output = biorepro("gpu-check", "--rehearse").stdout
    assert all(f"Parity, {case}: at most" in output for case in parity.cases())
    assert "BGRU training, 3 seeds" in output
    assert "CWBLSTM training, 2 seeds" in output


def test_gpu_check_fails_on_other_numbers(biorepro, monkeypatch):
    name, compute = next(iter(parity.cases().items()))
    wrong = {name: lambda: {key: a + 2e-4 for key, a in compute().items()}}
    monkeypatch.setattr(parity, "cases", lambda: wrong)
    assert "further than" in biorepro("gpu-check", "--rehearse", status=1).stderr


def test_seeds_side_by_side_learn_what_each_learns_alone():
    """Their batches differ in length, and they stop at different epochs."""
    instances = [
        Instance(("a",) * size, ("NN",) * size, (), 0, size - 1, size % 2) for size in range(2, 12)
    ]
    found = {}

    def train(way, seed):
        *_, last = Network.train(instances, Settings(epochs=seed + 1), 2, seed)
        found[way, seed] = [
            prediction.probabilities for prediction in last.model.predict(instances)
        ]

    together.run([partial(train, "together", seed) for seed in range(3)])
    for seed in range(3):
        train("alone", seed)
        np.testing.assert_allclose(found["together", seed], found["alone", seed], atol=1e-4)


@pytest.mark.parametrize(("table", "system"), [("table1", "BLSTM+SVM"), ("ner-table2", "CWBLSTM")])
def test_a_row_trained_as_on_a_gpu_predicts_what_its_runs_do_alone(
    table, system, fresh_cache, monkeypatch
):
    [chosen] = papers.select([table], manifest.Options(demo=True))
    runs = records.runs_of([row.experiment for row in chosen.rows if row.system == system], 2)
    alone = runner.complete(runs)
    for run in runs:
        run.cached().unlink()
    monkeypatch.setattr(runner, "side_by_side", lambda: True)
    monkeypatch.setattr(together, "run", parties := mock.Mock(wraps=together.run))
    shared = runner.complete(runs)
    assert [len(call.args[0]) for call in parties.call_args_list] == [2]
    assert [shared[run]["documents"] for run in runs] == [alone[run]["documents"] for run in runs]


def test_table1_agrees_with_the_archive_and_its_records_name_the_back_end(
    mirror, fresh_cache, biorepro
):
    rows = json.loads(biorepro("table", "table1", "--seeds", 3, "--json").stdout)["rows"]
    assert {row["archive"] for row in rows} <= {"identical", "within the seeds' spread"}
    runs = list(map(records.read, fresh_cache.glob("runs/pytensor-jax-cpu/bb/*/*.json")))
    assert len(runs) == sum(row["n"] for row in rows) == 13
    where = {(run["environment"]["backend"], run["environment"]["device"]) for run in runs}
    assert where == {("pytensor-jax", "cpu")}


def test_theanos_model_files_give_the_same_here():
    [document] = cwblstm.load("biotope").annotate([Document("a", TEXT)])
    [event] = bgru_attention.load().relate(document)
    confidences = [item.confidence for item in (*document.entities, event)]
    assert confidences == pytest.approx([0.9183, 0.8334, 0.5601], abs=2e-4)


@pytest.mark.skipif(not (ROOT / ".venv/bin/biorepro").exists(), reason="needs `make install`")
def test_a_model_trained_here_gives_the_same_in_theano(biorepro, tmp_path):
    corpus, path = samples.FOLDER / "biotopes-train.jsonl", tmp_path / "m"
    biorepro("train", "relations", corpus, "--dev", corpus, "--epochs", 2, "--out", path)
    relate = ["relate", corpus, "--model", path]
    in_c = os.environ | {engines.BACKEND_VARIABLE: "c"}
    other = subprocess.run(
        [ROOT / ".venv/bin/biorepro", *relate], env=in_c, capture_output=True, check=True
    )
    ours, theirs = (
        [r["confidence"] for line in output.splitlines() for r in json.loads(line)["relations"]]
        for output in (biorepro(*relate).stdout, other.stdout)
    )
    assert ours
    assert ours == pytest.approx(theirs, abs=2e-4)


@pytest.mark.parametrize("command", [["gpu-check"], ["table", "table1", "--device", "gpu"]])
def test_a_gpu_that_is_absent_is_an_error(command):
    program = [sys.executable, "-c", "from biorepro.cli import main; main()", *command]
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(program, env=hidden, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Error: JAX finds no GPU")


def test_a_gpu_asked_for_after_work_on_the_cpu_is_an_error(biorepro, monkeypatch):
    tagger = cwblstm.load("biotope")
    assert tagger.tag(TEXT)
    monkeypatch.setenv(engines.DEVICE_VARIABLE, "gpu")
    with pytest.raises(SetupError, match="already computes on the cpu"):
        tagger.tag(TEXT)
    with pytest.raises(SetupError, match="already computes on the cpu"):
        next(Network.train([Instance(("a", "b"), ("NN", "NN"), (), 0, 1, 0)], Settings(), 2, 0))
    assert "already computes" in biorepro("table", "table1", "--device", "gpu", status=1).stderr
