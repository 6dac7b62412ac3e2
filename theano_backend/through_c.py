"""Graphs compiled by Theano-PyMC, to C. No size is compiled in, so nothing is padded."""

import weakref
from collections.abc import Callable, Collection, Sequence
from itertools import chain
from typing import Any

import numpy as np

from theano_backend import memory
from theano_backend.core import MODE, T, Variable, theano
from theano_backend.parameters import Arrays

State = dict[str, list[Variable]]
_live: weakref.WeakSet = weakref.WeakSet()


def _symbols(arrays: Arrays) -> dict[str, Variable]:
    return {name: T.TensorType(a.dtype.name, [False] * a.ndim)(name) for name, a in arrays.items()}


def _compile(inputs: Sequence[Variable], outputs: Any, updates: Any = None) -> Any:
    function = theano.function(inputs, outputs, MODE, updates, on_unused_input="ignore")
    function.trust_input = True  # The inputs' types were read from arrays like these.
    _live.add(function)
    return function


class Evaluator:
    def __init__(self, graph: Callable[..., Any], _wide: Collection[str]) -> None:
        self._graph = graph
        self.function: Any = None

    def __call__(self, parameters: Arrays, batch: Arrays) -> list[np.ndarray]:
        if self.function is None:
            p, b = _symbols(parameters), _symbols(batch)
            self._names = list(p), list(b)
            self.function = _compile([*p.values(), *b.values()], self._graph(p, b))
        p_names, b_names = self._names
        return self.function(*[parameters[n] for n in p_names], *[batch[n] for n in b_names])


class Stepper:
    """The state lies in shared variables, so there is one run at a time."""

    def __init__(self, update: Callable[..., Any], _wide: Collection[str]) -> None:
        self._update = update
        self._state: State = {}
        self._function: Any = None

    def start(self, parameters: Arrays) -> State:
        for function in _live:  # Each keeps its buffers, which add up over a table's rows.
            function.free()
        memory.give_back()
        for name, value in parameters.items():
            if name not in self._state:
                self._state[name] = [theano.shared(value) for _ in range(3)]
            values = (value, np.zeros_like(value), np.zeros_like(value))
            for shared, first in zip(self._state[name], values, strict=True):
                shared.set_value(first)
        return self._state

    def step(self, state: State, batch: Arrays, rate: float) -> float:
        if self._function is None:
            b, symbol = _symbols(batch), T.fscalar("rate")
            loss, following = self._update(state, b, symbol)
            updates = list(zip(chain(*state.values()), chain(*following), strict=True))
            self._names, self._function = list(b), _compile([symbol, *b.values()], loss, updates)
        return float(self._function(np.array(rate, np.float32), *[batch[n] for n in self._names]))

    def read(self, state: State, part: int) -> Arrays:
        return {name: shared[part].get_value() for name, shared in state.items()}
