import inspect
import os
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import scipy_openblas32
from hypothesis import given
from hypothesis import strategies as st

from theano_backend import engines
from theano_backend.activations import sigmoid, tanh
from theano_backend.core import T, theano
from theano_backend.engines import requirements
from theano_backend.engines.c import LOOP
from theano_backend.engines.theano_pymc import repairs
from theano_backend.functions import Function, Trainer
from theano_backend.lanes import Lanes
from theano_backend.rows import take

theano_only = pytest.mark.skipif(
    engines.current() is not engines.THEANO, reason="Theano-PyMC's own"
)


@Function
def TAKE(p, batch):
    taken = take(p["x"], batch["rows"])
    return [taken, theano.grad((taken * batch["weights"]).sum(), p["x"])]


def test_tanh_and_sigmoid_are_exact_to_rounding_and_keep_nan():
    function = Function(
        lambda _, b: [tanh(b["x"]), sigmoid(b["x"]), theano.grad(tanh(b["x"]).sum(), b["x"])]
    )
    x = np.concatenate([np.linspace(-25, 25, 100_001), [1e-20, 1e30, -np.inf, np.nan]]).astype(
        np.float32
    )
    found, logistic, slope = function({}, {"x": x})
    exact = np.tanh(x.astype(float))
    np.testing.assert_allclose(found, exact, rtol=5e-7)
    np.testing.assert_allclose(logistic, (1 + np.tanh(x.astype(float) / 2)) / 2, atol=3e-7)
    np.testing.assert_allclose(slope, 1 - exact**2, atol=1e-6)


def test_adam_follows_kingma_and_ba_and_each_run_has_its_own_moments():
    trainer = Trainer(lambda p, b: T.sqr(p["w"] - b["goal"]).sum())
    goal = np.array([1, -2, 0.5], np.float32)
    for _ in range(2):
        first = np.zeros(3, np.float32)
        run = trainer.start({"w": first}, 0.1)
        w, m, v = np.zeros(3), 0, 0
        for t in range(1, 8):
            assert run.step({"goal": goal}) == pytest.approx(((w - goal) ** 2).sum(), 1e-4)
            m, v = 0.9 * m + 0.1 * 2 * (w - goal), 0.999 * v + 0.001 * (2 * (w - goal)) ** 2
            w = w - 0.1 * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        np.testing.assert_allclose(run.parameters()["w"], w, 1e-4)
        assert not first.any()
    run.step({"goal": goal * np.nan})
    for go_on in (run.parameters, lambda: run.step({"goal": goal})):
        with pytest.raises(FloatingPointError, match="nan at step 8"):
            go_on()


@given(st.lists(st.integers(0, 4), min_size=1, max_size=12))
def test_the_gradient_of_taking_rows_sums_those_that_repeat(rows):
    weights = np.arange(3 * len(rows), dtype=np.float32).reshape(-1, 3)
    x = np.arange(15, dtype=np.float32).reshape(5, 3)
    taken, gradient = TAKE({"x": x}, {"rows": np.array(rows), "weights": weights})
    expected = np.zeros_like(x)
    np.add.at(expected, rows, weights)
    assert np.array_equal(taken, x[rows])
    assert np.array_equal(gradient, expected)


@given(st.lists(st.integers(1, 30), min_size=1, max_size=40), st.integers(1, 16))
def test_lanes_hold_each_sequence_whole_in_one_lane(lengths, most):
    lanes = Lanes(lengths, most)
    values = np.arange(1, sum(lengths) + 1)
    laid = lanes.lay(values)
    by_lane = laid.reshape(lanes.shape).T.ravel().tolist()
    assert lanes.shape[1] <= most
    assert lanes.shape[0] <= sum(lengths) / lanes.shape[1] + max(lengths)
    assert np.array_equal(lanes.filled().ravel(), laid > 0)
    for sequence, length in zip(lanes.split(laid), lengths, strict=True):
        at = by_lane.index(sequence[0])
        assert by_lane[at : at + length] == list(range(sequence[0], sequence[0] + length))
        assert lanes.starts().T.ravel()[at] == lanes.stops().T.ravel()[at + length - 1] == 1
    assert lanes.starts().sum() == lanes.stops().sum() == len(lengths)


@given(st.lists(st.integers(1, 30), min_size=1, max_size=40), st.sampled_from([8, 24, 64]))
def test_lanes_come_in_whole_blocks_and_hold_the_same_sequences(lengths, most):
    lanes = Lanes(lengths, most, block=4)
    values = np.arange(1, sum(lengths) + 1)
    assert lanes.shape[1] % 4 == 0
    assert lanes.used[1] <= most
    assert lanes.filled().sum() == sum(lengths)
    assert np.array_equal(np.concatenate(lanes.split(lanes.lay(values))), values)
    assert lanes.places().tolist() == [place for length in lengths for place in range(length)]


def test_products_go_to_one_thread_of_openblas_and_the_scan_is_compiled():
    product = Function(lambda p, _: [T.dot(p["a"], p["a"])])
    assert product({"a": np.ones((3, 3), np.float32)}, {})[0].tolist() == [[3] * 3] * 3
    function = product._compiled.function
    machine = function.fn if engines.current() is engines.THEANO else function.vm
    assert all(hasattr(thunk, "cthunk") for thunk in machine.thunks)
    assert type(machine).__name__ == "CVM"
    assert scipy_openblas32.dll.scipy_openblas_get_num_threads() == 1
    scan = sys.modules[f"{theano.__name__}.scan.scan_perform_ext"]
    assert not inspect.isfunction(scan.perform)


def test_element_wise_code_has_the_loop_that_is_vectorised():
    function = Function(lambda p, _: [tanh(p["a"]) * p["b"]])
    function({name: np.ones((2, 2), np.float32) for name in "ab"}, {})
    [node] = function._compiled.function.maker.fgraph.toposort()
    failure = {"fail": ";", "failure_var": "failed", "id": 1}
    assert LOOP in node.op.c_code(node, "op", ["x", "y"], ["z"], failure)


@theano_only
def test_each_repair_still_finds_its_text_in_theano():
    source = Path(theano.__path__[0], "scan/c_code/scan_perform.c").read_text()
    repaired = repairs.repaired_scan(source)
    for fault in ("->f_lineno = (lineno)", " PyCode_New(a, k,", "__pyx_v_old_data, Py_EQ"):
        assert fault in source
        assert fault not in repaired


@pytest.mark.parametrize(
    ("target", "name", "value", "remedy"),
    [
        pytest.param(np, "__version__", "2.1.0", "FAILED  NumPy: .* `make", marks=theano_only),
        (requirements.sysconfig, "get_path", lambda _: "none", "FAILED  Python: .* python3-dev"),
        (requirements.shutil, "which", lambda _: None, r"FAILED  compiler: .* `apt install g\+\+`"),
    ],
)
def test_doctor_names_the_remedy(biorepro, monkeypatch, target, name, value, remedy):
    assert "FAILED" not in biorepro("doctor").stdout
    requirements.compiler.cache_clear()
    with monkeypatch.context() as patch:
        patch.setattr(target, name, value)
        output = biorepro("doctor", status=1).stdout
    assert re.search(remedy, output)
    assert "FAILED  scan" in output


def doctor(**variables):
    command = [sys.executable, "-c", "from biorepro.cli import main; main()", "doctor"]
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize(
    ("says", "message"),
    [
        ("x.cpp:1: error: no such flag", "could not compile Theano's code: error: no such flag"),
        ("fatal error: No space left on device", "the disk filled up while compiling"),
        ("fatal error: Killed signal terminated program", "ran out of memory"),
    ],
)
def test_a_failed_compile_names_its_cause_and_is_never_a_slow_path(tmp_path, says, message):
    fake = tmp_path / "g++"
    fake.write_text(
        f'#!/bin/sh\ncase "$1" in --version|-dumpversion|-v) echo 1;;\n'
        f"*) echo {says} >&2; exit 1;; esac\n"
    )
    fake.chmod(0o755)
    done = doctor(CXX=fake, BIOREPRO_CACHE=tmp_path / "a, b")
    assert done.returncode == 1
    assert message in done.stdout
    assert len(done.stdout + done.stderr) < 2000


def test_a_cache_that_cannot_be_written_gets_advice(tmp_path):
    (tmp_path / "file").touch()
    assert "Set BIOREPRO_CACHE to a folder" in doctor(BIOREPRO_CACHE=tmp_path / "file").stdout


def test_a_damaged_cache_is_compiled_again(tmp_path):
    assert doctor(BIOREPRO_CACHE=tmp_path).returncode == 0
    for pattern in ("tmp*/*.so", "lazylinker_ext/*.so", "*.gch"):
        for path in tmp_path.glob(f"compiled/*/{pattern}"):
            os.truncate(path, 9000)
    assert doctor(BIOREPRO_CACHE=tmp_path).returncode == 0
    for path in tmp_path.glob("compiled/*/tmp*/key.pkl"):
        os.truncate(path, 30)
    assert doctor(BIOREPRO_CACHE=tmp_path).returncode == 0


def test_a_second_process_compiles_nothing():
    command = [sys.executable, "-c", "from biorepro.cli import main; main()", "doctor"]
    *_, second = (subprocess.run(command, capture_output=True, text=True, check=True) for _ in "12")
    assert second.stderr == ""


def test_indexing_does_not_leak_its_output():
    function = Function(lambda p, b: [p["x"][b["rows"]].sum()])
    table = {"x": np.ones((2, 250), np.float32)}
    function(table, {"rows": np.zeros(1, int)})
    tracemalloc.start()
    for size in np.repeat(range(1000, 1020), 2):  # A megabyte each.
        assert function(table, {"rows": np.zeros(size, int)}) == [250 * size]
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 3e6
