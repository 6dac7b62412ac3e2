"""Running a recurrent cell over lanes, and its gradient.

A cell is written once, as its paper prints it: `cell(gate, *state)` returns the new state, output
first, where `gate(k, v)` is the k-th gate's W x + U v. All the W x are computed before the scan.

Theano's gradient of a scan repeats each step's products, and adds to each dU at every step. With
`explicit`, a reverse scan reads the gates that the forward scan saved, and each dU is one product
afterwards. That scan's step is still derived by Theano from the cell.
"""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any

from theano_backend import core
from theano_backend.core import T, Variable, theano

Gate = Callable[[int, Variable], Variable]
Cell = Callable[..., Sequence[Variable]]
Variables = Sequence[Variable]


def scan(
    step: Callable[..., Any], sequences: Variables, initial: Variables, fixed: Variables
) -> list[Variable]:
    """theano.scan. `fixed` names what `step` closes over, lest it be computed at each step."""
    outputs = core.scan(
        lambda *arguments: step(*arguments[: -len(fixed)]),
        list(sequences),
        list(initial),
        list(fixed),
        n_steps=sequences[0].shape[0],
    )
    return outputs if isinstance(outputs, list) else [outputs]


def recur(
    cell: Cell,
    projected: Variables,
    recurrent: Variables,
    initial: Variables,
    starts: Variable,
    *,
    backwards: bool,
    explicit: bool,
) -> Variable:
    """The cell's output at every slot: (slots, size).

    projected: each gate's W x, (slots, size). recurrent: each gate's U, (size, size).
    initial: the state at the start of a sequence, each part (size,).
    starts: (steps, lanes), 1 where a sequence begins in the direction of travel.
    """
    order = slice(None, None, -1 if backwards else None)
    shape = (starts.shape[0], starts.shape[1], recurrent[0].shape[0])
    gates, parts = len(recurrent), len(initial)
    # A step's element-wise code is vectorised only when nothing in it needs broadcasting.
    restarts = T.alloc(T.cast(starts, "int8").dimshuffle(0, 1, "x"), *shape)
    first = [T.alloc(part, *shape[1:]) for part in initial]
    zeros = [T.zeros_like(first[0])] * parts

    def forward(restart: Variable, *rest: Variable) -> list[Variable]:
        inputs, carried = rest[:gates], rest[gates : gates + parts]
        state = [T.switch(restart, fresh, old) for fresh, old in zip(first, carried, strict=True)]
        new, sums, _ = _trace(cell, state, lambda k, v: inputs[k] + T.dot(v, recurrent[k]))
        return [*new, *state, *sums] if explicit else new

    sequences = [x[order] for x in (restarts, *(x.reshape(shape) for x in projected))]
    results = scan(
        forward, sequences, zeros + [None] * (parts + gates) * explicit, [*recurrent, *first]
    )
    output = _flat(results[0][order])
    if not explicit:
        return output
    states, sums = results[parts : 2 * parts], results[2 * parts :]
    # Copied once, since BLAS multiplies by a transposed view more slowly at every step.
    turned = [core.contiguous(U.T) for U in recurrent]

    def backward(restart: Variable, d_output: Variable, *rest: Variable) -> list[Variable]:
        state, saved, carried = rest[:parts], rest[parts : parts + gates], rest[parts + gates :]
        d_new = [T.switch(restart, 0, d) for d in carried]  # Nothing flows back over a restart.
        d_new[0] += d_output
        # Differentiate a real step, then put the saved sums in place of its products.
        inputs = [x.type() for x in saved]
        new, computed, _ = _trace(cell, state, lambda k, v: inputs[k] + T.dot(v, turned[k].T))
        known = dict(zip(new, d_new, strict=True))
        found = _pull_back(known, [*state, *inputs])
        swaps = dict(zip(computed, saved, strict=True))
        copies = theano.graph.basic.clone_get_equiv(
            [*computed, *turned], found, False, False, swaps
        )
        return [copies[d] for d in found]

    def gradient(d_output: Variable) -> list[Variable]:
        """For W x, U and the initial state. The scan runs against the direction of travel."""
        following = T.roll(sequences[0], -1, axis=0)
        backward_sequences = [
            x[::-1] for x in (following, d_output.reshape(shape)[order], *states, *sums)
        ]
        found = scan(backward, backward_sequences, zeros + [None] * gates, turned)
        d_states, d_sums = found[:parts], [_flat(d[::-1][order]) for d in found[parts:]]
        state = [_flat(x[order]) for x in states]
        _, _, lefts = _trace(cell, state, lambda k, _: _flat(sums[k][order]))
        d_recurrent = [T.dot(left.T, d) for left, d in zip(lefts, d_sums, strict=True)]
        marks = starts[order][::-1].reshape((1, -1))
        return [*d_sums, *d_recurrent, *(T.dot(marks, _flat(d))[0] for d in d_states)]

    return WithGradient(gradient)(output, *projected, *recurrent, *initial)


def _flat(x: Variable) -> Variable:
    return x.reshape((-1, x.shape[2]))


def _trace(cell: Cell, state: Variables, gate: Gate) -> tuple[list[Variable], ...]:
    """Apply a cell. Returns the new state, each gate's sum, and the v that each gate multiplied."""
    seen: dict[int, tuple[Variable, Variable]] = {}

    def recording(k: int, v: Variable) -> Variable:
        seen[k] = gate(k, v), v
        return seen[k][0]

    new = list(cell(recording, *state))
    return new, [seen[k][0] for k in sorted(seen)], [seen[k][1] for k in sorted(seen)]


def _pull_back(known: dict[Variable, Variable], inputs: Variables) -> list[Variable]:
    # Theano takes a known gradient as a variable's whole gradient, but an LSTM's memory also
    # feeds its output. So the gradients are given for copies.
    copies = OrderedDict((x.copy(), d) for x, d in known.items())
    return theano.grad(None, list(inputs), known_grads=copies)


class WithGradient(theano.graph.op.Op):
    """Passes its first input on, and gives the others the gradients that `gradient` builds."""

    view_map = {0: [0]}  # noqa: RUF012

    def __init__(self, gradient: Callable[[Variable], list[Variable]]) -> None:
        self.gradient = gradient

    def make_node(self, output: Variable, *inputs: Variable) -> Any:
        value = theano.gradient.disconnected_grad(output)
        return theano.graph.basic.Apply(self, [value, *inputs], [output.type()])

    def perform(self, node: Any, inputs: Any, outputs: Any) -> None:
        outputs[0][0] = inputs[0]

    def infer_shape(self, *arguments: Any) -> Any:
        """The inputs' shapes come last. The back ends differ in what comes before."""
        return arguments[-1][:1]

    def connection_pattern(self, node: Any) -> list[list[bool]]:
        return [[False]] + [[True]] * (len(node.inputs) - 1)

    def grad(self, inputs: Any, gradients: Any) -> list[Variable]:
        return [theano.gradient.DisconnectedType()(), *self.gradient(gradients[0])]

    def pullback(self, inputs: Any, outputs: Any, gradients: Any) -> list[Variable]:
        """PyTensor's name for `grad`."""
        return self.grad(inputs, gradients)
