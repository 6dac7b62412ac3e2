"""Graphs compiled by PyTensor, through JAX, for a GPU or a CPU.

Each shape is compiled anew, so batches are padded. A run's parameters and moments stay on the
device, and runs that step together (together.py) do so in one call.
"""

import operator
import threading
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from math import prod
from typing import Any, NamedTuple

import jax
import numpy as np

from theano_backend.core import MODE, T, Variable, theano
from theano_backend.engines.jax import shapes, together
from theano_backend.engines.jax.shapes import Shapes
from theano_backend.parameters import Arrays

# isort: split
# PyTensor reads its settings on import, so it is started first.
from pytensor.link.jax.dispatch import jax_funcify

from theano_backend.recurrence import WithGradient

jax_funcify.register(WithGradient, lambda op, **_: lambda value, *_: value)
tanh = T.tanh
take = operator.getitem
# PyTensor's rewriting is not safe in threads, nor are the tables of shapes.
_turn = threading.RLock()


def _symbols(arrays: Arrays, sizes: Shapes) -> dict[str, Variable]:
    return {name: T.tensor(dtype=arrays[name].dtype.name, shape=sizes[name]) for name in sizes}


def _translate(inputs: Sequence[Variable], outputs: Sequence[Variable]) -> Callable[..., Any]:
    """The graph as a function of JAX arrays."""
    graph = theano.graph.FunctionGraph(list(inputs), list(outputs), clone=True)
    MODE.optimizer.rewrite(graph)
    return jax_funcify(graph)


class _Sizes:
    """One shape for each number of steps: the least that has held every batch of that length."""

    def __init__(self, wide: Collection[str]) -> None:
        self._wide = wide
        self._held: dict[Hashable, Shapes] = {}

    def kind(self, batch: Arrays) -> Hashable:
        """The sizes that no padding changes."""
        return tuple((name, a.shape[2 if name in self._wide else 1 :]) for name, a in batch.items())

    def fit(self, batches: Sequence[Arrays]) -> Shapes:
        wanted = shapes.largest(shapes.of_batch(batch, self._wide) for batch in batches)
        key = self.kind(batches[0]), wanted.get("starts")
        self._held[key] = shapes.largest([wanted, self._held.get(key, wanted)])
        return self._held[key]


class _Counts:
    """How many runs share a call. When some have stopped, copies fill in, to spare a compile."""

    def __init__(self) -> None:
        self._used: dict[Hashable, set[int]] = {}

    def fill(self, key: Hashable, requests: list[Any]) -> list[Any]:
        counts = self._used.setdefault(key, set())
        count = min((n for n in counts if n >= len(requests)), default=len(requests))
        counts.add(count)
        return requests + requests[:1] * (count - len(requests))


def _stacked(runs: Sequence[Arrays], sizes: Shapes) -> list[np.ndarray]:
    """Each of the runs' arrays, padded, with a first axis for the run."""
    stacked = {name: np.zeros((len(runs), *sizes[name]), runs[0][name].dtype) for name in sizes}
    for number, arrays in enumerate(runs):
        for name, array in arrays.items():
            stacked[name][number][shapes.corner(array.shape)] = array
    return list(stacked.values())


class Evaluator:
    def __init__(self, graph: Callable[..., Any], wide: Collection[str]) -> None:
        self._graph, self._sizes, self._counts = graph, _Sizes(wide), _Counts()
        self._functions: dict[Hashable, Any] = {}

    def __call__(self, parameters: Arrays, batch: Arrays) -> list[np.ndarray]:
        kind = *shapes.of_parameters(parameters, batch).items(), self._sizes.kind(batch)
        return together.ask(self._evaluate_all, kind, (parameters, batch))

    def _evaluate_all(self, requests: list[tuple[Arrays, Arrays]]) -> list[list[np.ndarray]]:
        parameters, batch = requests[0]
        with _turn:
            p_sizes = shapes.of_parameters(parameters, batch)
            b_sizes = self._sizes.fit([batch for _, batch in requests])
            key = *p_sizes.items(), *b_sizes.items()
            if key not in self._functions:
                p, b = _symbols(parameters, p_sizes), _symbols(batch, b_sizes)
                function = _translate([*p.values(), *b.values()], self._graph(p, b))
                self._functions[key] = jax.jit(jax.vmap(function))
        every, batches = zip(*self._counts.fill(key, requests), strict=True)
        arrays = *_stacked(every, p_sizes), *_stacked(batches, b_sizes)
        outputs = list(map(np.asarray, self._functions[key](*arrays)))
        return [[output[number] for output in outputs] for number in range(len(requests))]


@dataclass
class State:
    """`packed`, (3, all weights), is on the device from the first step on. One array a run keeps
    the cost of a call low, however many runs share it."""

    first: Arrays
    sizes: Shapes | None = None
    packed: Any = None


class _Request(NamedTuple):
    state: State
    batch: Arrays
    step_size: float


class _Loss(NamedTuple):
    """One run's loss, which the device may still be computing."""

    losses: Any
    number: int

    def __float__(self) -> float:
        return float(np.asarray(self.losses)[self.number])


def _unpack(packed: Any, sizes: Shapes) -> dict[str, Any]:
    arrays, start = {}, 0
    for name, shape in sizes.items():
        arrays[name] = packed[start : start + prod(shape)].reshape(shape)
        start += prod(shape)
    return arrays


class Stepper:
    def __init__(
        self, loss: Callable[..., Any], update: Callable[..., Any], wide: Collection[str]
    ) -> None:
        self._update, self._sizes = partial(update, loss), _Sizes(wide)
        self._functions: dict[Hashable, Any] = {}
        self._counts = _Counts()

    def start(self, parameters: Arrays) -> State:
        return State(parameters)

    def step(self, state: State, batch: Arrays, step_size: float) -> _Loss:
        if state.sizes is None:
            state.sizes = shapes.of_parameters(state.first, batch)
            values = np.concatenate(list(shapes.pad(state.first, state.sizes).values()), axis=None)
            state.packed = jax.device_put(np.stack([values, 0 * values, 0 * values]))
        kind = *state.sizes.items(), self._sizes.kind(batch)
        return together.ask(self._step_all, kind, _Request(state, batch, step_size))

    def read(self, state: State, part: int) -> Arrays:
        assert state.sizes is not None
        padded = _unpack(np.array(state.packed[part]), state.sizes)
        return {name: padded[name][shapes.corner(a.shape)] for name, a in state.first.items()}

    def _step_all(self, requests: list[_Request]) -> list[_Loss]:
        state, batch, _ = requests[0]
        assert state.sizes is not None
        with _turn:
            b_sizes = self._sizes.fit([request.batch for request in requests])
            key = *state.sizes.items(), *b_sizes.items()
            if key not in self._functions:
                self._functions[key] = self._compile(state.first, state.sizes, batch, b_sizes)
        filled = self._counts.fill(key, requests)
        stacked = _stacked([request.batch for request in filled], b_sizes)
        step_sizes = np.array([request.step_size for request in filled], np.float32)
        losses, packed = self._functions[key]([r.state.packed for r in filled], step_sizes, stacked)
        for request, following in zip(requests, packed, strict=False):
            request.state.packed = following
        return [_Loss(losses, number) for number in range(len(requests))]

    def _compile(self, parameters: Arrays, p_sizes: Shapes, batch: Arrays, b_sizes: Shapes) -> Any:
        parts = [_symbols(parameters, p_sizes) for _ in range(3)]
        b, step_size = _symbols(batch, b_sizes), T.fscalar()
        loss, following = self._update({n: [p[n] for p in parts] for n in p_sizes}, b, step_size)
        inputs = [*chain(*(part.values() for part in parts)), step_size, *b.values()]
        function = _translate(inputs, [loss, *chain(*zip(*following, strict=True))])

        def one(packed: Any, step_size: Any, arrays: list[Any]) -> tuple[Any, Any]:
            state = chain(*(_unpack(part, p_sizes).values() for part in packed))
            loss, *after = function(*state, step_size, *arrays)
            return loss, jax.numpy.concatenate([a.ravel() for a in after]).reshape(3, -1)

        def several(packed: list[Any], step_sizes: Any, arrays: list[Any]) -> tuple[Any, list[Any]]:
            losses, after = jax.vmap(one)(jax.numpy.stack(packed), step_sizes, arrays)
            return losses, list(after)

        return jax.jit(several)


def platform_of_a_step() -> str:
    """Where a real step's result lies: `cpu` or `gpu`."""

    def update(loss: Callable[..., Any], state: Any, _batch: Any, _step_size: Any) -> Any:
        return loss(state), [[part + 1 for part in state["w"]]]

    stepper = Stepper(lambda state: state["w"][0].sum(), update, ())
    state = stepper.start({"w": np.zeros(1, np.float32)})
    stepper.step(state, {}, 0)
    [where] = state.packed.devices()
    return where.platform
