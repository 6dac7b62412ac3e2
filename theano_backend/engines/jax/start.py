"""Starts PyTensor and JAX, on the device that was asked for."""

import importlib
import logging
import os
import shlex
import warnings
from typing import Any

from theano_backend import engines
from theano_backend.engines import memory, places, requirements
from theano_backend.errors import SetupError

_REPEATABLE = "--xla_gpu_deterministic_ops=true"


def _start_jax() -> Any:
    # By default JAX takes three quarters of the card, which a second process would then lack.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    # A gradient's sums over repeated indices would otherwise come in any order on a GPU.
    if _REPEATABLE.partition("=")[0] not in os.environ.get("XLA_FLAGS", ""):
        os.environ["XLA_FLAGS"] = f"{os.environ.get('XLA_FLAGS', '')} {_REPEATABLE}".strip()
    requirements.installed("jax")
    import jax

    wanted = engines.device()
    # With the platform named, JAX fails where it would otherwise go on with the CPU.
    jax.config.update("jax_platforms", "cuda,cpu" if wanted == "gpu" else "cpu")
    jax.config.update("jax_default_matmul_precision", "highest")  # Not TF32's ten bits.
    jax.config.update("jax_compilation_cache_dir", str(places.compiled_folder("jax")))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0.1)
    # A CUDA plugin that cannot start logs a traceback. Its cause belongs in our one message.
    logged: list[logging.LogRecord] = []
    logger = logging.getLogger("jax._src.xla_bridge")
    logger.addFilter(logged.append)  # type: ignore[arg-type]  # It returns None: not shown.
    try:
        found = jax.devices(wanted)[0]
    except RuntimeError as error:
        causes = [record.exc_info[1] for record in logged if record.exc_info] or [error]
        raise SetupError(
            "JAX finds no GPU; check that `nvidia-smi` lists one and that the `gpu` extra is "
            f"installed. The cause: {str(causes[0])[:300]}"
        ) from None
    logger.removeFilter(logged.append)  # type: ignore[arg-type]
    # PyTensor sums in float64, and indexes in int64. JAX stays in 32 bits, and would say so.
    warnings.filterwarnings("ignore", "Explicitly requested dtype (float|int)64")
    jax.config.update("jax_default_device", found)
    return found


def _start_pytensor() -> Any:
    folder = shlex.quote(str(places.compiled_folder("pytensor")))
    # It only rewrites graphs, so it needs no C compiler. A user's own settings are kept out.
    flags = f"floatX=float32,cxx=,on_opt_error=raise,base_compiledir={folder}"
    with places.environment(PYTENSOR_FLAGS=flags, PYTENSORRC=os.devnull):
        importlib.import_module("pytensor.tensor")
        return importlib.import_module("pytensor")


memory.keep_buffers()
DEVICE = _start_jax()
theano = _start_pytensor()
MODE = theano.compile.mode.JAX.excluding("scan_eqopt1", "scan_eqopt2")
contiguous = theano.tensor.as_tensor_variable  # XLA lays arrays out itself.


def scan(*arguments: Any, **options: Any) -> Any:
    return theano.scan(*arguments, return_updates=False, **options)
