"""What an engine needs of a machine, checked without starting it."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from functools import cache, partial
from importlib import metadata
from pathlib import Path

import numpy as np

from theano_backend import engines
from theano_backend.errors import SetupError

_REINSTALL = "run `make install`, or `pip install -c constraints.txt .` in the checkout"
_ADD_JAX = "install the `gpu` extra, or for a CPU `jax`: `pip install -c constraints.txt '.[gpu]'`"


def python() -> str:
    return ".".join(map(str, sys.version_info[:3]))


def python_with_headers() -> str:
    if not Path(sysconfig.get_path("include"), "Python.h").is_file():
        raise SetupError("Python.h is missing; install Python's headers (Debian: python3-dev)")
    return python()


def old_numpy() -> str:
    if tuple(map(int, np.__version__.split(".")[:2])) >= (1, 24):
        raise SetupError(f"Theano-PyMC needs NumPy below 1.24, not {np.__version__}; {_REINSTALL}")
    return np.__version__


def compiler_path() -> str:
    """The compiler that CXX names, or else g++, or else clang++."""
    if named := os.environ.get("CXX"):
        if path := shutil.which(named):
            return path
        raise SetupError(f"CXX is {named!r}, which is no program on the PATH; mend it or unset it")
    if path := shutil.which("g++") or shutil.which("clang++"):
        return path
    raise SetupError(
        "neither g++ nor clang++ is on the PATH; install one "
        "(Debian: `apt install g++`; macOS: `xcode-select --install`)"
    )


@cache
def compiler() -> str:
    """The compiler's name and version, as it gives them."""
    path = compiler_path()
    done = subprocess.run([path, "--version"], capture_output=True, text=True, check=False)
    if done.returncode or not done.stdout:
        raise SetupError(f"`{path} --version` failed; reinstall it. It said: {done.stderr.strip()}")
    return done.stdout.splitlines()[0]


def blas() -> str:
    try:
        import scipy_openblas32
    except (ImportError, OSError) as error:
        raise SetupError(f"scipy-openblas32 does not load ({error}); {_REINSTALL}") from None
    return " ".join(scipy_openblas32.get_openblas_config().split())


def installed(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        remedy = _ADD_JAX if package == "jax" else _REINSTALL
        raise SetupError(f"{package} is not installed; {remedy}") from None


_FOR_C: dict[str, Callable[[], str]] = {
    "Python": python_with_headers,
    "compiler": compiler,
    "BLAS": blas,
}
_OWN: dict[engines.Engine, dict[str, Callable[[], str]]] = {
    engines.THEANO: _FOR_C | {"NumPy": old_numpy},
    engines.PYTENSOR: _FOR_C,
    engines.JAX: {"Python": python},
}


def checks(engine: engines.Engine) -> dict[str, Callable[[], str]]:
    """Each check returns what it found, or raises a SetupError that names the remedy."""
    return _OWN[engine] | {package: partial(installed, package) for package in engine.packages}
