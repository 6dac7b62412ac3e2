"""Equations (2) to (12) as a symbolic graph. Equation (1) is in preprocessing/distances.py.

Vectors are rows here, so the paper's W x reads x W. The words of a batch lie in lanes: S is the
number of slots, B of instances, and d is the size of both the input and the hidden state.
`members`, (B, S), is 1 where a slot holds a word of an instance.
"""

from bgru_attention.settings import Settings
from theano_backend.activations import log_softmax, sigmoid, tanh
from theano_backend.core import T, Variable
from theano_backend.functions import Variables
from theano_backend.lstm import lstm
from theano_backend.recurrence import Gate, recur

EMBEDDINGS = ("words", "tags", "to_source", "to_target")
WIDE = ("members", "grid")  # Both of their axes vary from batch to batch.
GRU_GATES = "rzh"


def gru_cell(gate: Gate, h: Variable) -> list[Variable]:
    """`gate(k, v)` is W x + U v with the k-th pair of matrices. The paper has no biases."""
    r = sigmoid(gate(0, h))  # (2)
    candidate = tanh(gate(2, r * h))  # (3)
    z = sigmoid(gate(1, h))  # (4)
    return [z * h + (1 - z) * candidate]  # (5)


def gru(
    p: Variables, name: str, x: Variable, starts: Variable, *, backwards: bool, explicit: bool
) -> Variable:
    """(S, d) -> (S, d), from a state of zeros."""
    projected = [T.dot(x, p[f"{name}.W_{k}"]) for k in GRU_GATES]
    recurrent = [p[f"{name}.U_{k}"] for k in GRU_GATES]
    initial = [T.zeros_like(recurrent[0][0])]
    return recur(
        gru_cell, projected, recurrent, initial, starts, backwards=backwards, explicit=explicit
    )


def attend(p: Variable, D: Variable, batch: Variables) -> tuple[Variable, Variable]:
    """The sentence vectors o, (B, d), and each slot's attention weight, (S,)."""
    H = tanh(D)  # (8)
    scores = T.dot(H, p).flatten()  # (9)
    m = softmax_within_instances(scores, batch)  # (10), and so (7)
    r = T.dot(batch["members"], D * m.dimshuffle(0, "x"))  # (11)
    return tanh(r), m  # (12)


def softmax_within_instances(scores: Variable, batch: Variables) -> Variable:
    """(S,) -> (S,), by way of a grid with a row for each instance.

    grid: (B, longest), 1 + each word's slot, or 0. owners, places: (S,), a slot's row and column.
    """
    grid = batch["grid"] - 1
    rows = T.switch(grid < 0, -1e30, scores[grid.flatten()].reshape(grid.shape))
    return T.exp(log_softmax(rows)).flatten()[batch["owners"] * grid.shape[1] + batch["places"]]


def network(
    p: Variables, batch: Variables, settings: Settings, explicit: bool = False
) -> list[Variable]:
    """Log probabilities, (B, classes), no event first; and the attention weights, if any."""
    x = T.concatenate([p[name][batch[name]] for name in EMBEDDINGS], axis=1)
    layer = gru if settings.cell == "gru" else lstm
    forward = layer(p, "forward", x, batch["starts"], backwards=False, explicit=explicit)
    backward = layer(p, "backward", x, batch["stops"], backwards=True, explicit=explicit)
    if "keep_forward" in batch:  # Dropout on the final state is the same mask on both.
        forward, backward = forward * batch["keep_forward"], backward * batch["keep_backward"]
    if settings.attention:
        D = (forward + backward) / 2  # (6)
        o, *weights = attend(p["p"], D, batch)
    else:
        o, weights = (forward[batch["last"]] + backward[batch["first"]]) / 2, []
    return [log_softmax(T.dot(o, p["output.W"]) + p["output.b"]), *weights]


def loss(p: Variables, batch: Variables, settings: Settings, explicit: bool = True) -> Variable:
    """Mean cross-entropy. `targets`, (B, classes), sums to 1; padding has a row of 0."""
    return -(network(p, batch, settings, explicit)[0] * batch["targets"]).sum()
