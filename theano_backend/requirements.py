"""What the back end needs of a machine, checked without importing it."""

import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from functools import cache, partial
from importlib import metadata
from pathlib import Path

import numpy as np

from theano_backend import device
from theano_backend.errors import SetupError

_REINSTALL = "run `make install`, or `pip install -c constraints.txt .` in the checkout"


def python() -> str:
    version = ".".join(map(str, sys.version_info[:3]))
    if not device.JAX and not Path(sysconfig.get_path("include"), "Python.h").is_file():
        raise SetupError("Python.h is missing; install Python's headers (Debian: python3-dev)")
    return version


def numpy() -> str:
    if tuple(map(int, np.__version__.split(".")[:2])) >= (1, 24):
        raise SetupError(f"Theano-PyMC needs NumPy below 1.24, not {np.__version__}; {_REINSTALL}")
    return np.__version__


@cache
def compiler() -> str:
    if not shutil.which("g++"):
        raise SetupError("g++ is not on the PATH; install it (Debian: `apt install g++`)")
    done = subprocess.run(["g++", "--version"], capture_output=True, text=True, check=False)
    if done.returncode or not done.stdout:
        raise SetupError(f"`g++ --version` failed; reinstall g++. It said: {done.stderr.strip()}")
    return done.stdout.splitlines()[0]


def blas() -> str:
    try:
        import scipy_openblas32
    except (ImportError, OSError) as error:
        raise SetupError(f"scipy-openblas32 does not load ({error}); {_REINSTALL}") from None
    return " ".join(scipy_openblas32.get_openblas_config().split())


def _installed(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        raise SetupError(f"{package} is not installed; {_REINSTALL}") from None


PACKAGES = ("pytensor", "jax") if device.JAX else ("theano-pymc", "scipy-openblas32")
CHECKS: dict[str, Callable[[], str]] = {"Python": python}
CHECKS |= {package: partial(_installed, package) for package in PACKAGES}
if not device.JAX:
    CHECKS |= {"NumPy": numpy, "compiler": compiler, "BLAS": blas}
