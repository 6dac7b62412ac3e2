"""The LSTM of both papers: no peepholes, and a learned initial state."""

from collections.abc import Mapping

from theano_backend.activations import sigmoid, tanh
from theano_backend.core import T, Variable
from theano_backend.parameters import LSTM_GATES
from theano_backend.recurrence import Gate, recur


def _cell(gate: Gate, h: Variable, c: Variable) -> tuple[Variable, Variable]:
    i = sigmoid(gate(0, h))
    f = sigmoid(gate(1, h))
    o = sigmoid(gate(2, h))
    g = tanh(gate(3, h))
    c = f * c + i * g
    return o * tanh(c), c


def lstm(
    p: Mapping[str, Variable],
    name: str,
    x: Variable,
    starts: Variable,
    *,
    backwards: bool,
    explicit: bool,
    rows: Variable | None = None,
) -> Variable:
    """x: (slots, inputs) -> (slots, size). With `rows`, the input is x[rows]."""
    # A column of ones carries the biases through the products, and their gradients back.
    x = T.concatenate([x, T.ones_like(x[:, :1])], axis=1)
    affine = (
        T.concatenate([p[f"{name}.W_{k}"], p[f"{name}.b_{k}"].dimshuffle("x", 0)])
        for k in LSTM_GATES
    )
    projected = [T.dot(x, weights) for weights in affine]
    if rows is not None:
        projected = [product[rows] for product in projected]
    recurrent = [p[f"{name}.U_{k}"] for k in LSTM_GATES]
    initial = [p[f"{name}.h0"], p[f"{name}.c0"]]
    return recur(
        _cell, projected, recurrent, initial, starts, backwards=backwards, explicit=explicit
    )
