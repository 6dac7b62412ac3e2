"""Compiled functions that are kept between processes."""

import importlib
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from theano_backend.core import theano
from theano_backend.engines.c import kept
from theano_backend.functions import Function, Trainer

SOURCE = """
built = []

def scaled(p, batch, factor):
    built.append(factor)
    return [p["w"] * factor + {offset}]

def loss(p, batch):
    return (p["w"] ** 2).sum() + {offset}
"""
W = {"w": np.array([1, 2], np.float32)}


def files():
    return set(Path(theano.config.compiledir).glob("*.graph"))


@pytest.fixture
def package(tmp_path, monkeypatch):
    """Writes a package of graphs, and imports it. What it adds to the cache is removed."""
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "graphs").mkdir()
    before = files()

    def write(offset):
        (tmp_path / "graphs/__init__.py").write_text(SOURCE.format(offset=offset))
        kept._source.cache_clear()
        return importlib.reload(importlib.import_module("graphs"))

    yield write
    for path in files() - before:
        path.unlink()


def scaled(graphs, factor, parameters=W):
    return Function(partial(graphs.scaled, factor=factor))(parameters, {})[0].tolist()


def test_a_graph_is_built_again_only_when_its_arguments_inputs_or_source_change(package):
    graphs = package(0)
    assert scaled(graphs, 2) == scaled(graphs, 2) == [2, 4]
    assert graphs.built == [2]
    assert scaled(graphs, 3) == [3, 6]
    assert scaled(graphs, 2, {"w": W["w"][None]}) == [[2, 4]]
    assert scaled(package(10), 2) == [12, 14]


def test_a_damaged_file_is_built_again(package):
    graphs, before = package(0), files()
    scaled(graphs, 5)
    [path] = files() - before
    path.write_bytes(path.read_bytes()[:-9])
    assert scaled(graphs, 5) == [5, 10]
    assert graphs.built == [5, 5]


def test_a_kept_trainer_starts_afresh_and_holds_no_run_s_numbers(package):
    graphs, before = package(0), files()
    w = np.full(50, 1.2345678, np.float32)
    after = []
    for _ in range(2):
        run = Trainer(partial(graphs.loss)).start({"w": w}, 0.1)
        run.step({})
        after.append(run.parameters()["w"])
    np.testing.assert_allclose(after, [w - 0.1] * 2, 1e-5)
    [path] = files() - before
    assert w[:2].tobytes() not in kept._read(path)
