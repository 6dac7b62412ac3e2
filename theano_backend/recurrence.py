"""Running a recurrent cell over lanes, and its gradient.

A cell is written once, as its paper prints it: `cell(gate, *state)` returns the new state, output
first. `recur` then computes, for each sequence,

    state = initial
    for t in range(length):
        gate = lambda name, v: projected[name][t] + v @ recurrent[name]
        state = cell(gate, *state)
        output[t] = state[0]

Theano's own gradient of that scan repeats each step's products, and adds to each matrix's gradient
at every step. Within `fast_gradients`, a reverse scan reads the gates that the forward scan saved,
and a matrix's gradient is one product afterwards. That scan's step is still derived by Theano from
the cell. `test_neither_lanes_nor_the_reverse_scan_change_loss_or_gradients` compares the two.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from theano_backend import core
from theano_backend.core import T, Variable, theano

Gate = Callable[[str, Variable], Variable]
Cell = Callable[..., Sequence[Variable]]
ByGate = Mapping[str, Variable]

_saving_gates = ContextVar("saving_gates", default=False)


@contextmanager
def fast_gradients() -> Iterator[None]:
    """The recurrences that are built within this save their gates, for a reverse scan."""
    token = _saving_gates.set(True)
    try:
        yield
    finally:
        _saving_gates.reset(token)


def scan(
    step: Callable[..., Any],
    sequences: Sequence[Variable],
    initial: Sequence[Variable | None],
    fixed: Sequence[Variable],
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
    projected: ByGate,
    recurrent: ByGate,
    initial: Sequence[Variable],
    starts: Variable,
    *,
    backwards: bool = False,
) -> Variable:
    """The cell's output at every slot: (slots, size).

    projected: what each gate takes from the input, (slots, size).
    recurrent: each gate's matrix for the state, (size, size).
    initial: the state at the start of a sequence, each part (size,).
    starts: (steps, lanes), 1 where a sequence begins in the direction of travel.
    """
    recurrence = _Recurrence(cell, recurrent, initial, starts, backwards)
    if not _saving_gates.get():
        return recurrence.forward(projected, saving=False).output
    forward = recurrence.forward(projected, saving=True)
    op = WithGradient(lambda d_output: recurrence.gradients(forward, d_output))
    return op(forward.output, *projected.values(), *recurrent.values(), *initial)


class _Forward(NamedTuple):
    """A forward scan. `states` entered each step; they and `sums` are in the order of travel."""

    output: Variable
    states: list[Variable]
    sums: list[Variable]


class _Step(NamedTuple):
    """One use of a cell: its new state and, by gate, the sum and the vector that was multiplied."""

    state: list[Variable]
    sums: dict[str, Variable]
    multiplied: dict[str, Variable]


class _Recurrence:
    def __init__(
        self,
        cell: Cell,
        recurrent: ByGate,
        initial: Sequence[Variable],
        starts: Variable,
        backwards: bool,
    ) -> None:
        self._cell = cell
        self._recurrent = recurrent
        self._gates = list(recurrent)
        self._order = slice(None, None, -1 if backwards else None)
        self._starts = starts[self._order]
        size = recurrent[self._gates[0]].shape[0]
        self._shape = (starts.shape[0], starts.shape[1], size)
        # A step's element-wise code is vectorised only when nothing in it needs broadcasting.
        restarts = T.alloc(T.cast(starts, "int8").dimshuffle(0, 1, "x"), *self._shape)
        self._restarts = restarts[self._order]
        self._initial = [T.alloc(part, *self._shape[1:]) for part in initial]
        self._zeros = [T.zeros_like(self._initial[0])] * len(initial)

    def _in_steps(self, slots: Variable) -> Variable:
        """(slots, size) -> (steps, lanes, size), in the order of travel."""
        return slots.reshape(self._shape)[self._order]

    def _in_slots(self, steps: Variable) -> Variable:
        return _flat(steps[self._order])

    def _by_gate(self, values: Sequence[Variable]) -> dict[str, Variable]:
        return dict(zip(self._gates, values, strict=True))

    def _apply(self, state: Sequence[Variable], gate: Gate) -> _Step:
        sums, multiplied = {}, {}

        def recording(name: str, v: Variable) -> Variable:
            sums[name], multiplied[name] = gate(name, v), v
            return sums[name]

        return _Step(list(self._cell(recording, *state)), sums, multiplied)

    def forward(self, projected: ByGate, saving: bool) -> _Forward:
        gates, parts = len(self._gates), len(self._initial)

        def step(restart: Variable, *rest: Variable) -> list[Variable]:
            inputs, carried = self._by_gate(rest[:gates]), rest[gates:]
            pairs = zip(self._initial, carried, strict=True)
            state = [T.switch(restart, initial, old) for initial, old in pairs]
            new = self._apply(state, lambda name, v: inputs[name] + T.dot(v, self._recurrent[name]))
            if not saving:
                return new.state
            return [*new.state, *state, *(new.sums[name] for name in self._gates)]

        sequences = [self._restarts, *(self._in_steps(projected[name]) for name in self._gates)]
        saved = [None] * (parts + gates) if saving else []
        fixed = [*self._recurrent.values(), *self._initial]
        results = scan(step, sequences, [*self._zeros, *saved], fixed)
        return _Forward(
            self._in_slots(results[0]), results[parts : 2 * parts], results[2 * parts :]
        )

    def _backward(self, forward: _Forward, d_output: Variable) -> list[Variable]:
        """The gradients of each step's state and sums, against the order of travel."""
        gates, parts = len(self._gates), len(self._initial)
        # Copied once, since BLAS multiplies by a transposed view more slowly at every step.
        turned = {name: core.contiguous(matrix.T) for name, matrix in self._recurrent.items()}

        def step(restart: Variable, d_output: Variable, *rest: Variable) -> list[Variable]:
            state, saved, carried = rest[:parts], rest[parts : parts + gates], rest[parts + gates :]
            d_new = [T.switch(restart, 0, d) for d in carried]  # Nothing flows back over a restart.
            d_new[0] += d_output
            # Differentiate a real step, then put the saved sums in place of its products.
            inputs = self._by_gate([total.type() for total in saved])
            new = self._apply(state, lambda name, v: inputs[name] + T.dot(v, turned[name].T))
            found = _pull_back(dict(zip(new.state, d_new, strict=True)), [*state, *inputs.values()])
            swaps = {new.sums[name]: total for name, total in self._by_gate(saved).items()}
            copies = theano.graph.basic.clone_get_equiv(
                [*swaps, *turned.values()], found, copy_inputs=False, copy_orphans=False, memo=swaps
            )
            return [copies[d] for d in found]

        following = T.roll(self._restarts, -1, axis=0)
        sequences = (following, self._in_steps(d_output), *forward.states, *forward.sums)
        initial = [*self._zeros, *[None] * gates]
        return scan(step, [x[::-1] for x in sequences], initial, list(turned.values()))

    def gradients(self, forward: _Forward, d_output: Variable) -> list[Variable]:
        """The gradients of the projected inputs, of the matrices, and of the initial state."""
        found = self._backward(forward, d_output)
        d_states = found[: len(self._initial)]
        d_sums = self._by_gate([self._in_slots(d[::-1]) for d in found[len(self._initial) :]])
        sums = self._by_gate(forward.sums)
        states = list(map(self._in_slots, forward.states))
        all_steps = self._apply(states, lambda name, _: self._in_slots(sums[name]))
        d_recurrent = [T.dot(all_steps.multiplied[name].T, d_sums[name]) for name in self._gates]
        at_starts = self._starts[::-1].reshape((1, -1))
        d_initial = [T.dot(at_starts, _flat(d))[0] for d in d_states]
        return [*d_sums.values(), *d_recurrent, *d_initial]


def _flat(x: Variable) -> Variable:
    return x.reshape((-1, x.shape[2]))


def _pull_back(known: dict[Variable, Variable], inputs: Sequence[Variable]) -> list[Variable]:
    # Theano takes a known gradient as a variable's whole gradient, but an LSTM's memory also
    # feeds its output. So the gradients are given for copies.
    copies = OrderedDict((x.copy(), d) for x, d in known.items())
    return theano.grad(None, list(inputs), known_grads=copies)


class WithGradient(theano.graph.op.Op):
    """Passes its first input on, and gives the others the gradients that `gradient` builds."""

    view_map = {0: [0]}  # noqa: RUF012

    def __init__(self, gradient: Callable[[Variable], list[Variable]]) -> None:
        self.gradient = gradient

    def __getstate__(self) -> dict[str, None]:
        """A compiled graph, which is what gets pickled, needs no further gradient."""
        return {"gradient": None}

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
