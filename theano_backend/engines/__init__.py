"""The one place where an engine is chosen. Importing this starts none."""

import importlib
import os
import sys
from dataclasses import dataclass
from typing import Any

from theano_backend.errors import SetupError

DEVICE_VARIABLE = "BIOREPRO_DEVICE"  # Through the environment, a choice reaches the workers too.
BACKEND_VARIABLE = "BIOREPRO_BACKEND"


@dataclass(frozen=True)
class Engine:
    """`start` is the module that starts it, and `functions` the one that compiles its graphs.

    An engine either compiles to C, for one core and any size of batch, or has `fixed_shapes`: it
    then compiles each shape anew, and spreads one process's work over the whole device.
    """

    name: str
    packages: tuple[str, ...]
    start: str
    functions: str
    fixed_shapes: bool = False

    def load(self, module: str) -> Any:
        return importlib.import_module(f"{__name__}.{module}")


THEANO = Engine(
    "theano-pymc", ("theano-pymc", "scipy-openblas32"), "theano_pymc.start", "c.functions"
)
PYTENSOR = Engine("pytensor-c", ("pytensor", "scipy-openblas32"), "pytensor_c.start", "c.functions")
JAX = Engine("pytensor-jax", ("pytensor", "jax"), "jax.start", "jax.functions", fixed_shapes=True)
_HAS_PYTENSOR = sys.version_info >= (3, 12)  # setup.py's markers draw the same line.
_started_on: str | None = None


def current() -> Engine:
    """JAX for a GPU, or if it is asked for. Otherwise this Python's Theano, compiled to C."""
    backend = os.environ.get(BACKEND_VARIABLE) or "c"
    if backend not in ("c", "jax"):
        raise SetupError(f"{BACKEND_VARIABLE} is {backend!r}; it can be c or jax")
    if _HAS_PYTENSOR:
        return JAX if backend == "jax" or device() == "gpu" else PYTENSOR
    if backend == "jax":
        raise SetupError(
            "JAX needs Python 3.12 or later and the `jax` extra; `make install BACKEND=jax` "
            "sets up .venv-gpu/bin/biorepro"
        )
    return THEANO


def device() -> str:
    """`cpu` or `gpu`, whichever was asked for."""
    name = os.environ.get(DEVICE_VARIABLE) or "cpu"
    if name not in ("cpu", "gpu"):
        raise SetupError(f"{DEVICE_VARIABLE} is {name!r}; it can be cpu or gpu")
    if name == "gpu" and not _HAS_PYTENSOR:
        raise SetupError(
            "a GPU needs Python 3.12 or later and the `gpu` extra; `make install DEVICE=gpu` "
            "sets up .venv-gpu/bin/biorepro"
        )
    if _started_on not in (None, name):
        raise SetupError(
            f"this process already computes on the {_started_on}; to use the {name}, start another "
            f"and set {DEVICE_VARIABLE} before loading a model"
        )
    return name


def start() -> Any:
    """Start the current engine for good, and return its `start` module."""
    global _started_on
    wanted, engine = device(), current()
    module = engine.load(engine.start)
    _started_on = wanted
    return module


def functions() -> Any:
    """The current engine's `functions` module, with its Evaluator, Stepper, tanh and take."""
    return current().load(current().functions)


def device_name() -> str:
    """`cpu`, or the card's name. Asking for a GPU that is absent is an error."""
    return "cpu" if device() == "cpu" else start().DEVICE.device_kind
