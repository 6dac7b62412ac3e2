"""`biorepro gpu-check`: the device, parity with Theano-PyMC, and speed against PyTorch."""

from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np

from experiments.benchmarks.gpu import parity
from theano_backend import engines
from theano_backend.core import T
from theano_backend.engines import requirements
from theano_backend.engines.jax.functions import platform_of_a_step
from theano_backend.errors import SetupError
from theano_backend.functions import Function


def _placement() -> Iterator[str]:
    where = platform_of_a_step()
    if where != engines.device():
        raise SetupError(f"a training step ran on the {where}, not on the {engines.device()}")
    versions = ", ".join(f"{name} {requirements.installed(name)}" for name in engines.JAX.packages)
    yield f"Device: {engines.device_name()}; {versions}. A training step leaves its state there."
    # TF32 keeps 10 bits of each factor, and would be wrong here by about 1e-3.
    a = np.random.default_rng(0).normal(0, 1 / 16, (256, 256)).astype(np.float32)
    [product] = Function(lambda p, _: [T.dot(p["a"], p["b"])])({"a": a, "b": 16 * a}, {})
    if (error := np.abs(product - a.astype(float) @ (16 * a)).max()) > 2e-5:
        raise SetupError(f"products are not in full float32: one is wrong by {error:.1e}")
    yield "Products are in full float32."


def _parity() -> Iterator[str]:
    failed = []
    for case, quantity, gap in parity.differences():
        yield f"Parity, {case}: at most {gap:.1e} from Theano-PyMC ({quantity})"
        if gap > parity.TOLERANCE:
            failed.append(case)
    if failed:
        raise SetupError(f"further than {parity.TOLERANCE} from Theano-PyMC: {', '.join(failed)}")


def run() -> Iterator[str]:
    yield from _placement()
    yield from _parity()
    if not find_spec("torch"):
        yield "PyTorch is not installed, so the race against it is left out."
        return
    from experiments.benchmarks.gpu import speed

    yield from speed.run(rehearsal=engines.device() == "cpu")
