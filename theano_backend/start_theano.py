"""Starts Theano-PyMC, with its repairs."""

import hashlib
import importlib
import os
import shlex
import warnings
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from theano_backend import device, memory, module_keys, requirements
from theano_backend.cache import cache_folder
from theano_backend.errors import SetupError


def _start() -> Any:
    device.chosen()
    found = {name: check() for name, check in requirements.CHECKS.items()}
    import scipy_openblas32

    from theano_backend import compiler

    # Compiled code is for one processor, and a cluster's nodes may share this cache.
    processor = np.core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
    repairs = Path(compiler.__file__).read_bytes()
    machine = repr((found["Python"], found["NumPy"], found["compiler"], repairs, processor))
    folder = cache_folder() / "compiled" / hashlib.sha256(machine.encode()).hexdigest()[:16]
    flags = {
        "base_compiledir": folder,
        "compiledir": folder,
        "floatX": "float32",
        "blas__ldflags": "-lscipy_openblas",  # Theano's own search for a BLAS fails on import.
        "gcc__cxxflags": " ".join(compiler.FLAGS),
        "allow_gc": False,  # Buffers are reused from call to call.
        "scan__allow_gc": False,
        "on_opt_error": "raise",  # The default is to log it and go on with a slower graph.
        "compile__timeout": 1200,
    }
    settings = ",".join(f"{name}={shlex.quote(str(value))}" for name, value in flags.items())
    # A user's Theano settings would change results, so they are kept out.
    environment = mock.patch.dict(os.environ, THEANO_FLAGS=settings, THEANORC=os.devnull)
    with environment, warnings.catch_warnings():
        warnings.simplefilter(
            "ignore"
        )  # It imports pkg_resources, distutils and old NumPy aliases.
        module = importlib.import_module("theano")
        compiler.install(importlib.import_module("theano.link.c.cmodule"), folder)
        try:
            # Theano would fall back to Python loops, eight times slower, if either failed later.
            importlib.import_module("theano.link.c.lazylinker_c")
            importlib.import_module("theano.scan.scan_perform_ext")
            importlib.import_module("theano.gpuarray")  # The scan imports it later, with a warning.
        except Exception as error:
            raise SetupError(
                f"Theano's scan does not compile; check that g++ builds C++ and that the disk has "
                f"room, then delete {folder} and retry. The cause: {str(error)[:500]}"
            ) from error
    module_keys.install(module.graph.op)
    # The products are small, so BLAS threads only get in each other's way. Seeds run side by side.
    scipy_openblas32.dll.scipy_openblas_set_num_threads(1)
    memory.keep_buffers()
    memory.mend_take(module.tensor.subtensor.AdvancedSubtensor1)
    return module


theano = _start()
contiguous = theano.tensor.extra_ops.cpu_contiguous

MODE = theano.compile.get_mode("FAST_RUN").excluding(
    # These fold Adam's constants into each weight gradient's product, and so repeat the product.
    "gemm_optimizer",
    "local_dot22_to_dot22scalar",
    # These take most of the start-up time, and gain nothing on scans that are already hoisted.
    "scan_eqopt1",
    "scan_eqopt2",
    "scanOp_save_mem",
    "local_subtensor_merge",
)


def scan(*arguments: Any, **options: Any) -> Any:
    return theano.scan(*arguments, mode=MODE, **options)[0]
