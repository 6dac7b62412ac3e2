"""A small real computation, to show that the compiled scan and BLAS work."""

import time

import numpy as np

from theano_backend.core import T
from theano_backend.errors import SetupError
from theano_backend.functions import Function
from theano_backend.recurrence import scan

_STEPS = 2000


def check_scan() -> str:
    """Core has refused to start if the scan is not compiled; this checks what it computes."""
    function = Function(
        lambda p, b: scan(lambda x, h: x + T.dot(h, p["U"]), [b["x"]], [b["x"][0]], [p["U"]])
    )
    U, x = np.eye(8, dtype=np.float32) / 2, np.ones((_STEPS, 4, 8), np.float32)
    function({"U": U}, {"x": x})
    started = time.perf_counter()
    [states] = function({"U": U}, {"x": x})
    seconds = time.perf_counter() - started
    if not np.allclose(states[_STEPS - 1], 2):  # The fixed point of h = 1 + h / 2.
        raise SetupError("a compiled scan gave a wrong result; delete `compiled` in the cache")
    return f"compiled, {seconds / _STEPS * 1e6:.1f} µs a step"
