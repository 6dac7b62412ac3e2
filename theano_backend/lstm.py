"""The LSTM of both papers, in paper 2's notation: U multiplies the input, and W the state."""

from collections.abc import Mapping

from theano_backend.activations import sigmoid, tanh
from theano_backend.core import T, Variable
from theano_backend.parameters import LSTM_GATES
from theano_backend.recurrence import Gate, recur
from theano_backend.rows import take


def lstm_cell(gate: Gate, h: Variable, c: Variable) -> list[Variable]:
    """`gate("i", h)` is U_i x + W_i h + b_i. There are no peepholes."""
    i = sigmoid(gate("i", h))
    f = sigmoid(gate("f", h))
    o = sigmoid(gate("o", h))
    g = tanh(gate("g", h))
    c = f * c + i * g
    h = o * tanh(c)
    return [h, c]


def lstm(
    p: Mapping[str, Variable],
    name: str,
    x: Variable,
    starts: Variable,
    *,
    backwards: bool = False,
    rows: Variable | None = None,
) -> Variable:
    """Run the LSTM called `name`, from its learned first state: (slots, inputs) -> (slots, size).

    With `rows`, the input is x[rows], and each row of x is multiplied by U only once.
    """
    biases = f"{name}.b_i" in p
    if biases:  # A column of ones carries them through the products, and their gradients back.
        x = T.concatenate([x, T.ones_like(x[:, :1])], axis=1)
    projected = {}
    for gate in LSTM_GATES:
        U = p[f"{name}.U_{gate}"]
        if biases:
            U = T.concatenate([U, p[f"{name}.b_{gate}"].dimshuffle("x", 0)])
        product = T.dot(x, U)
        projected[gate] = product if rows is None else take(product, rows)
    recurrent = {gate: p[f"{name}.W_{gate}"] for gate in LSTM_GATES}
    initial = [p[f"{name}.{s}0"] if biases else T.zeros_like(recurrent["i"][0]) for s in "hc"]
    return recur(lstm_cell, projected, recurrent, initial, starts, backwards=backwards)
