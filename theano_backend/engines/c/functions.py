"""Graphs compiled to C. No size is compiled in, so nothing is padded."""

import threading
import weakref
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from theano_backend.core import MODE, T, Variable, theano
from theano_backend.engines import memory, places
from theano_backend.engines.c import rational_tanh
from theano_backend.parameters import Arrays

tanh = rational_tanh.tanh

# A compiled function has one set of buffers, and Theano's compiling is not safe in threads either.
_turn = threading.RLock()
_live: weakref.WeakSet["Evaluator | Stepper"] = weakref.WeakSet()


def _symbols(arrays: Arrays) -> dict[str, Variable]:
    return {name: T.TensorType(a.dtype.name, [False] * a.ndim)(name) for name, a in arrays.items()}


def _compile(inputs: Sequence[Variable], outputs: Any, updates: Any = None) -> Any:
    try:
        function = theano.function(inputs, outputs, MODE, updates, on_unused_input="ignore")
    except OSError as error:
        raise places.unwritable(theano.config.compiledir, error) from None
    function.trust_input = True  # The inputs' types were read from arrays like these.
    return function


def _free_buffers() -> None:
    """Each function keeps its buffers, which add up over a table's rows."""
    for compiled in _live:
        compiled.free()
    memory.give_back()


class Evaluator:
    def __init__(self, graph: Callable[..., Any], _wide: Collection[str]) -> None:
        self._graph = graph
        self.function: Any = None

    def __call__(self, parameters: Arrays, batch: Arrays) -> list[np.ndarray]:
        with _turn:
            if self.function is None:
                p, b = _symbols(parameters), _symbols(batch)
                self._parameter_names, self._batch_names = list(p), list(b)
                self.function = _compile([*p.values(), *b.values()], self._graph(p, b))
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

    def __init__(self, update: Callable[..., Any], _wide: Collection[str]) -> None:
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
        if not self._shared:
            self._shared = {
                n: list(map(theano.shared, arrays)) for n, arrays in state.arrays.items()
            }
        for name, variables in self._shared.items():
            for variable, array in zip(variables, state.arrays[name], strict=True):
                variable.set_value(array, borrow=True)
        self._holder = state

    def step(self, state: State, batch: Arrays, step_size: float) -> float:
        with _turn:
            self._hold(state)
            if self.function is None:
                b, size = _symbols(batch), T.fscalar("step_size")
                loss, following = self._update(self._shared, b, size)
                updates = list(zip(chain(*self._shared.values()), chain(*following), strict=True))
                self._batch_names = list(b)
                self.function = _compile([size, *b.values()], loss, updates)
                _live.add(self)
            arrays = (batch[name] for name in self._batch_names)
            return float(self.function(np.array(step_size, np.float32), *arrays))

    def read(self, state: State, part: int) -> Arrays:
        with _turn:
            self._hold(state)
            return {name: shared[part].get_value() for name, shared in self._shared.items()}
