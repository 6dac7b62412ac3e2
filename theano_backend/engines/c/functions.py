"""Graphs compiled to C. No size is compiled in, so nothing is padded."""

import threading
import weakref
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from theano_backend import engines
from theano_backend.core import MODE, T, Variable, theano
from theano_backend.engines import memory, places
from theano_backend.engines.c import kept, rational_tanh
from theano_backend.engines.c.take import take as take
from theano_backend.parameters import Arrays

tanh = rational_tanh.tanh

# A compiled function has one set of buffers, and Theano's compiling is not safe in threads either.
_turn = threading.RLock()
_live: weakref.WeakSet["Evaluator | Stepper"] = weakref.WeakSet()


def _types(arrays: Arrays) -> list[tuple[str, str, int]]:
    return [(name, array.dtype.name, array.ndim) for name, array in arrays.items()]


def _symbols(arrays: Arrays) -> dict[str, Variable]:
    return {name: engines.start().tensor(name, dtype, axes) for name, dtype, axes in _types(arrays)}


def _function(inputs: Sequence[Variable], outputs: Any, updates: Any = None) -> Any:
    function = theano.function(inputs, outputs, MODE, updates, on_unused_input="ignore")
    function.trust_input = True  # The inputs' types were read from arrays like these.
    return function


def _compile(graph: object, signature: object, build: Callable[[], kept.Built]) -> kept.Built:
    """A graph that is a `partial` has a name and arguments to be kept under."""
    try:
        return kept.kept(graph, signature, build) if isinstance(graph, partial) else build()
    except OSError as error:
        raise places.unwritable(theano.config.compiledir, error) from None


def _free_buffers() -> None:
    """Each function keeps its buffers, which add up over a table's rows."""
    for compiled in _live:
        compiled.free()
    memory.give_back()


class Evaluator:
    def __init__(self, graph: Callable[..., Any], _wide: Collection[str]) -> None:
        self._graph = graph
        self.function: Any = None

    def _build(self, parameters: Arrays, batch: Arrays) -> kept.Built:
        p, b = _symbols(parameters), _symbols(batch)
        return (_function([*p.values(), *b.values()], self._graph(p, b)),)

    def __call__(self, parameters: Arrays, batch: Arrays) -> list[np.ndarray]:
        with _turn:
            if self.function is None:
                self._parameter_names, self._batch_names = list(parameters), list(batch)
                signature = "evaluate", _types(parameters), _types(batch)
                build = partial(self._build, parameters, batch)
                [self.function] = _compile(self._graph, signature, build)
                _live.add(self)
            arrays = [parameters[name] for name in self._parameter_names]
            return self.function(*arrays, *(batch[name] for name in self._batch_names))

    def free(self) -> None:
        self.function.free()


@dataclass(eq=False)
class State:
    """One run's arrays: for each parameter, its value and Adam's two moments."""

    arrays: dict[str, list[np.ndarray]]


class Stepper:
    """A step updates shared variables in place. They hold the run that stepped last."""

    def __init__(
        self, loss: Callable[..., Any], update: Callable[..., Any], _wide: Collection[str]
    ) -> None:
        self._loss = loss
        self._update = update
        self._shared: dict[str, list[Variable]] = {}
        self._holder: State | None = None
        self.function: Any = None

    def start(self, parameters: Arrays) -> State:
        with _turn:
            _free_buffers()
        return State(
            {n: [a.copy(), np.zeros_like(a), np.zeros_like(a)] for n, a in parameters.items()}
        )

    def _release(self) -> None:
        """Hand the last run its arrays back. None is copied."""
        if self._holder:
            self._holder.arrays = {
                name: [variable.get_value(borrow=True) for variable in variables]
                for name, variables in self._shared.items()
            }
        self._holder = None

    def free(self) -> None:
        self._release()  # Theano empties the shared variables too.
        self.function.free()

    def _hold(self, state: State) -> None:
        if self._holder is state:
            return
        self._release()
        for name, variables in self._shared.items():
            for variable, array in zip(variables, state.arrays[name], strict=True):
                variable.set_value(array, borrow=True)
        self._holder = state

    def _build(self, parameters: Arrays, batch: Arrays) -> kept.Built:
        """The shared variables start empty, so that no run's numbers are kept with the function."""
        shared = {
            name: [theano.shared(np.zeros([0] * axes, dtype)) for _ in range(3)]
            for name, dtype, axes in _types(parameters)
        }
        b, size = _symbols(batch), T.fscalar("step_size")
        loss, following = self._update(self._loss, shared, b, size)
        updates = list(zip(chain(*shared.values()), chain(*following), strict=True))
        return _function([size, *b.values()], loss, updates), shared

    def step(self, state: State, batch: Arrays, step_size: float) -> float:
        with _turn:
            if self.function is None:
                self._batch_names = list(batch)
                parameters = {name: arrays[0] for name, arrays in state.arrays.items()}
                signature = "train", _types(parameters), _types(batch)
                build = partial(self._build, parameters, batch)
                self.function, self._shared = _compile(self._loss, signature, build)
                _live.add(self)
            self._hold(state)
            arrays = (batch[name] for name in self._batch_names)
            return float(self.function(np.array(step_size, np.float32), *arrays))

    def read(self, state: State, part: int) -> Arrays:
        with _turn:
            if self._holder is state:
                self._release()
            return {name: arrays[part].copy() for name, arrays in state.arrays.items()}
