"""Which back end this Python has, and which device was asked for. It imports neither."""

import os
import sys

from theano_backend.errors import SetupError

JAX = sys.version_info >= (3, 12)  # setup.py's markers draw the same line.
BACKEND = "pytensor-jax" if JAX else "theano-pymc"
VARIABLE = "BIOREPRO_DEVICE"  # Through the environment, a choice reaches the workers too.
_settled: str | None = None


def chosen() -> str:
    name = os.environ.get(VARIABLE) or "cpu"
    if name not in ("cpu", "gpu"):
        raise SetupError(f"{VARIABLE} is {name!r}; it can be cpu or gpu")
    if name == "gpu" and not JAX:
        raise SetupError(
            "a GPU needs Python 3.12 or later and the `gpu` extra; `make install DEVICE=gpu` "
            "sets up .venv-gpu/bin/biorepro"
        )
    if _settled not in (None, name):
        raise SetupError(
            f"this process already computes on the {_settled}; to use the {name}, start another "
            f"and set {VARIABLE} before loading a model"
        )
    return name


def settle() -> None:
    """JAX has started, and cannot move. From now on another choice is an error."""
    global _settled
    _settled = chosen()


def name() -> str:
    """`cpu`, or the card's name. Asking for a GPU that is absent is an error."""
    if chosen() == "cpu":
        return "cpu"
    from theano_backend.start_pytensor import DEVICE

    return DEVICE.device_kind
