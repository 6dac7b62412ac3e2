"""Starts Theano-PyMC, with its repairs."""

from typing import Any

from theano_backend import engines
from theano_backend.engines.c.start import SLOWER_REWRITES, start
from theano_backend.engines.theano_pymc import repairs

_IMPORTED_BY_SCAN = ["gpuarray"]  # Later, it would come with a warning.

theano = start(engines.THEANO, "theano", _IMPORTED_BY_SCAN, {"scan_perform": repairs.repaired_scan})
repairs.stabilise_cache_keys(theano.graph.op)
repairs.mend_take(theano.tensor.subtensor.AdvancedSubtensor1)

MODE = theano.compile.get_mode("FAST_RUN").excluding(*SLOWER_REWRITES, "scanOp_save_mem")
contiguous = theano.tensor.extra_ops.cpu_contiguous


def scan(*arguments: Any, **options: Any) -> Any:
    return theano.scan(*arguments, mode=MODE, **options)[0]


def tensor(name: str, dtype: str, axes: int) -> Any:
    return theano.tensor.TensorType(dtype, [False] * axes)(name)
