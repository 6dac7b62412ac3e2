"""The engine, started. Every other module takes `theano` and `T` from here.

`theano` is Theano-PyMC or PyTensor, the same code base under its current name.
"""

from typing import Any

from theano_backend import engines

Variable = Any  # A symbolic tensor. Theano has no type annotations.

_started = engines.start()
theano: Any = _started.theano
T = theano.tensor
MODE = _started.MODE
scan = _started.scan
contiguous = _started.contiguous
