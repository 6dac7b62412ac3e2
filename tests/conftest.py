import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from biorepro.cli import main
from experiments.cache import cache_folder
from experiments.corpora import bb, ner, registry
from experiments.papers.bgru import experiments as relations
from experiments.papers.bgru import rounds
from experiments.papers.cwblstm import corpora as entities
from experiments.runs import records
from theano_backend import engines
from theano_backend.engines.jax import shapes

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
# tests/jax is for PyTensor with JAX, and the rest for the engines that compile to C.
collect_ignore = [
    path.name
    for path in Path(__file__).parent.glob("*/")
    if (path.name == "jax") != (engines.current() is engines.JAX)
]


@pytest.fixture(autouse=True)
def own_device(monkeypatch):
    """`--device` and `gpu-check` set variables, which must not outlive a test."""
    monkeypatch.setenv(engines.DEVICE_VARIABLE, "cpu")
    monkeypatch.setenv(engines.BACKEND_VARIABLE, os.environ.get(engines.BACKEND_VARIABLE, "c"))


@pytest.fixture
def fixed_shapes(monkeypatch):
    """Parameters and a batch, padded as they are for JAX."""

    def pad(parameters, make_batch, wide=()):
        with monkeypatch.context() as patch:
            patch.setattr(engines, "current", lambda: engines.JAX)
            batch = make_batch()
            sizes = shapes.of_parameters(parameters, batch), shapes.of_batch(batch, wide)
        assert all(size[0].bit_count() <= 2 for size in sizes[1].values())
        return shapes.pad(parameters, sizes[0]), shapes.pad(batch, sizes[1])

    return pad


@pytest.fixture(scope="session")
def mirror():
    """Tests on the real corpora run where a mirror of them is at hand."""
    folder = Path(os.environ.get("BIOREPRO_MIRROR", "none"))
    if not folder.is_dir():
        pytest.skip("BIOREPRO_MIRROR does not name a folder")
    return folder


@pytest.fixture(scope="session")
def beside_mirror(mirror):
    """Other people's test files: the official scorers' outputs, and samples of formats."""
    if not (mirror.parent / "oracles").is_dir():
        pytest.skip("there are no oracles beside the mirror")
    return mirror.parent


@pytest.fixture
def fresh_cache(tmp_path, monkeypatch):
    """No runs, but the usual compiled code and downloads."""
    cache = tmp_path / "cache"
    cache.mkdir()
    for name in ("compiled", "data"):
        (cache_folder() / name).mkdir(parents=True, exist_ok=True)
        (cache / name).symlink_to(cache_folder() / name)
    monkeypatch.setenv("BIOREPRO_CACHE", str(cache))
    return cache


@pytest.fixture
def biorepro():
    """Run a command in this process, and check its exit status."""

    def run(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def no_corpora(tmp_path, monkeypatch):
    """No download is possible, and what earlier tests read is forgotten."""
    monkeypatch.setenv("BIOREPRO_CACHE", str(tmp_path / "empty cache"))
    monkeypatch.setenv("BIOREPRO_MIRROR", str(tmp_path / "empty mirror"))
    for module in (bb, ner, entities, relations, rounds, records):
        for name, value in vars(module).items():
            if hasattr(value, "cache_clear"):
                monkeypatch.setattr(module, name, value.__wrapped__)
    for name, corpus in registry.CORPORA.items():
        uncached = replace(corpus, load=getattr(corpus.load, "__wrapped__", corpus.load))
        monkeypatch.setitem(registry.CORPORA, name, uncached)


@pytest.fixture(scope="session")
def released(beside_mirror):
    """Models and records that were written by an earlier release."""
    return beside_mirror / "released/a834bf9"


@pytest.fixture
def inputs(tmp_path):
    """A copy of tests/inputs, which a test may change."""
    return shutil.copytree(Path(__file__).with_name("inputs"), tmp_path / "inputs")
