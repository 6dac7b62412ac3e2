"""Starts PyTensor with its C linker."""

from typing import Any

from theano_backend import engines
from theano_backend.engines.c.start import SLOWER_REWRITES, start
from theano_backend.engines.pytensor_c import repairs

_SAVING_MEMORY = ("scan_reduce_nsteps", "scan_reduce_trace_prealloc", "scan_sit_sot_to_untraced")

theano = start(engines.PYTENSOR, "pytensor", ["tensor", "scan"], repairs={}, linker="cvm")
repairs.vectorise_elementwise(theano.tensor.elemwise.Elemwise)

MODE = theano.compile.get_mode("CVM").excluding(*SLOWER_REWRITES, *_SAVING_MEMORY)
contiguous = theano.tensor.extra_ops.cpu_contiguous


def scan(*arguments: Any, **options: Any) -> Any:
    return theano.scan(*arguments, return_updates=False, **options)


def tensor(name: str, dtype: str, axes: int) -> Any:
    return theano.tensor.TensorType(dtype, shape=[None] * axes)(name)
