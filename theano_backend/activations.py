"""tanh, the logistic function and the softmax."""

from theano_backend import device
from theano_backend.core import T, Variable, theano

if device.JAX:
    tanh = T.tanh
else:
    from theano_backend.rational_tanh import tanh  # type: ignore[no-redef]


def sigmoid(x: Variable) -> Variable:
    return 0.5 * tanh(0.5 * x) + 0.5


def log_softmax(x: Variable) -> Variable:
    """Over the rows of a matrix."""
    shifted = x - theano.gradient.disconnected_grad(x.max(axis=1, keepdims=True))
    return shifted - T.log(T.exp(shifted).sum(axis=1, keepdims=True))
