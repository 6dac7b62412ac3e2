"""Starts Theano-PyMC, with its repairs."""

import importlib
import logging
import os
import shlex
import warnings
from typing import Any

from theano_backend import engines
from theano_backend.engines import memory, places, requirements
from theano_backend.engines.c import cache
from theano_backend.engines.theano_pymc import repairs


def _start() -> Any:
    folder = cache.prepare(engines.THEANO)
    import scipy_openblas32

    from theano_backend.engines.c import compiler

    flags = {
        "base_compiledir": folder,
        "compiledir": folder,
        "floatX": "float32",
        "cxx": requirements.compiler_path(),
        "blas__ldflags": "-lscipy_openblas",  # Theano's own search for a BLAS fails on import.
        "gcc__cxxflags": " ".join(compiler.flags()),
        "allow_gc": False,  # Buffers are reused from call to call.
        "scan__allow_gc": False,
        "on_opt_error": "raise",  # The default is to log it and go on with a slower graph.
        "compile__timeout": 1200,
    }
    settings = ",".join(f"{name}={shlex.quote(str(value))}" for name, value in flags.items())
    # A user's Theano settings would change results, so they are kept out.
    with places.environment(THEANO_FLAGS=settings, THEANORC=os.devnull), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # It imports pkg_resources and old NumPy aliases.
        module = importlib.import_module("theano")
        logging.getLogger("theano").setLevel(logging.CRITICAL)  # It logs what it then raises.
        cmodule = importlib.import_module("theano.link.c.cmodule")
        compiler.install(cmodule, folder, {"scan_perform": repairs.repaired_scan})
        try:
            # Theano would fall back to Python loops, eight times slower, if either failed later.
            importlib.import_module("theano.link.c.lazylinker_c")
            importlib.import_module("theano.scan.scan_perform_ext")
        except OSError as error:
            raise places.unwritable(folder, error) from None
        importlib.import_module("theano.gpuarray")  # The scan imports it later, with a warning.
    repairs.stabilise_cache_keys(module.graph.op)
    repairs.mend_take(module.tensor.subtensor.AdvancedSubtensor1)
    # The products are small, so BLAS threads only get in each other's way. Seeds run side by side.
    scipy_openblas32.dll.scipy_openblas_set_num_threads(1)
    memory.keep_buffers()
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
