"""tanh, the logistic function and the softmax."""

from theano_backend import engines
from theano_backend.core import T, Variable, theano

tanh = engines.functions().tanh


def sigmoid(x: Variable) -> Variable:
    """1 / (1 + exp(-x)), by way of tanh, which each engine has in a fast form."""
    return 0.5 * tanh(0.5 * x) + 0.5


def log_softmax(x: Variable) -> Variable:
    """Over the rows of a matrix."""
    shifted = x - theano.gradient.disconnected_grad(x.max(axis=1, keepdims=True))
    return shifted - T.log(T.exp(shifted).sum(axis=1, keepdims=True))
