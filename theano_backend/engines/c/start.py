"""What starting Theano-PyMC and starting PyTensor have in common, when each compiles to C."""

import importlib
import logging
import os
import shlex
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from theano_backend.engines import Engine, memory, places, requirements
from theano_backend.engines.c import cache

SLOWER_REWRITES = (
    # These fold Adam's constants into each weight gradient's product, and so repeat the product.
    "gemm_optimizer",
    "local_dot22_to_dot22scalar",
    # These take most of the start-up time, and gain nothing on scans that are already hoisted.
    "scan_eqopt1",
    "scan_eqopt2",
    "local_subtensor_merge",
)


def start(
    engine: Engine,
    package: str,
    parts: Sequence[str],
    repairs: Mapping[str, Callable[[str], str]],
    **own_flags: object,
) -> Any:
    """Import `package`, `theano` or `pytensor`, with our compiler, and then its `parts`."""
    folder = cache.prepare(engine)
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
        "traceback__limit": 0,  # Noting where each variable was made costs time.
        **own_flags,
    }
    settings = ",".join(f"{name}={shlex.quote(str(value))}" for name, value in flags.items())
    # A user's own settings would change results, so they are kept out.
    variables = {f"{package.upper()}_FLAGS": settings, f"{package.upper()}RC": os.devnull}
    with places.environment(**variables), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Theano imports pkg_resources and old NumPy aliases.
        module = importlib.import_module(package)
        logging.getLogger(package).setLevel(logging.CRITICAL)  # It logs what it then raises.
        compiler.install(importlib.import_module(f"{package}.link.c.cmodule"), folder, repairs)
        try:
            # Theano would fall back to Python loops, eight times slower, if either failed later.
            for part in ("link.c.lazylinker_c", "scan.scan_perform_ext", *parts):
                importlib.import_module(f"{package}.{part}")
        except OSError as error:
            raise places.unwritable(folder, error) from None
    # The products are small, so BLAS threads only get in each other's way. Seeds run side by side.
    scipy_openblas32.dll.scipy_openblas_set_num_threads(1)
    memory.keep_buffers()
    return module
