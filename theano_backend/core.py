"""The back end, started. Every other module takes `theano` and `T` from here.

On Python 3.10 and 3.11 that is Theano-PyMC, which compiles to C. On later ones it is PyTensor,
the same code base under its current name, which compiles through JAX.
"""

import importlib
from typing import Any

from theano_backend import device

Variable = Any  # A symbolic tensor. Theano has no type annotations.

_started = importlib.import_module(f"theano_backend.start_{'pytensor' if device.JAX else 'theano'}")
theano: Any = _started.theano
T = theano.tensor
MODE = _started.MODE
scan = _started.scan
contiguous = _started.contiguous
