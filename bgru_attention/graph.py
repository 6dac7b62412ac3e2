"""Equations (2) to (12) as a symbolic graph. Equation (1) is in preprocessing/distances.py.

Vectors are rows here, so the paper's W x reads x W. The words of a batch lie in lanes: S is the
number of slots, B of instances, and d is the size of both the input and the hidden state.
`members`, (B, S), is 1 where a slot holds a word of an instance.
"""

from bgru_attention.batches import EMBEDDINGS
from bgru_attention.settings import GRU_GATES
from theano_backend.activations import log_softmax, sigmoid, tanh
from theano_backend.core import T, Variable
from theano_backend.functions import Variables
from theano_backend.lstm import lstm
from theano_backend.recurrence import Gate, recur


def gru_cell(gate: Gate, h: Variable) -> list[Variable]:
    """`gate("r", v)` is W_r x + U_r v. The paper has no biases."""
    r = sigmoid(gate("r", h))  # (2)
    candidate = tanh(gate("h", r * h))  # (3)
    z = sigmoid(gate("z", h))  # (4)
    return [z * h + (1 - z) * candidate]  # (5)


def gru(
    p: Variables, name: str, x: Variable, starts: Variable, *, backwards: bool = False
) -> Variable:
    """Run the GRU called `name`, from a state of zeros: (S, d) -> (S, d)."""
    projected = {gate: T.dot(x, p[f"{name}.W_{gate}"]) for gate in GRU_GATES}
    recurrent = {gate: p[f"{name}.U_{gate}"] for gate in GRU_GATES}
    initial = [T.zeros_like(recurrent["r"][0])]
    return recur(gru_cell, projected, recurrent, initial, starts, backwards=backwards)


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


def network(p: Variables, batch: Variables, cell: str, attention: bool) -> list[Variable]:
    """Log probabilities, (B, classes), no event first; and the attention weights, if any."""
    x = T.concatenate([p[name][batch[name]] for name in EMBEDDINGS], axis=1)
    layer = gru if cell == "gru" else lstm
    forward = layer(p, "forward", x, batch["starts"])
    backward = layer(p, "backward", x, batch["stops"], backwards=True)
    if "keep_forward" in batch:  # Dropout on the final state is the same mask on both.
        forward = forward * batch["keep_forward"]
        backward = backward * batch["keep_backward"]
    if not attention:
        final_states = (forward[batch["last"]] + backward[batch["first"]]) / 2
        return [classify(p, final_states)]
    D = (forward + backward) / 2  # (6)
    o, weights = attend(p["p"], D, batch)
    return [classify(p, o), weights]


def classify(p: Variables, o: Variable) -> Variable:
    """The softmax layer's log probabilities: (B, d) -> (B, classes)."""
    return log_softmax(T.dot(o, p["output.W"]) + p["output.b"])


def loss(p: Variables, batch: Variables, cell: str, attention: bool) -> Variable:
    """Mean cross-entropy. `targets`, (B, classes), sums to 1; padding has a row of 0."""
    log_probabilities, *_ = network(p, batch, cell, attention)
    return -(log_probabilities * batch["targets"]).sum()
