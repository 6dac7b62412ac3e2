"""Compiling graphs. A graph is a function of named parameters and of a batch's named arrays.

Compiling waits for the first call, whose arrays give the inputs' types. No size is compiled in,
so one function serves every seed and corpus.
"""

import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from theano_backend import memory
from theano_backend.core import MODE, T, Variable, theano
from theano_backend.parameters import Arrays

Variables = Mapping[str, Variable]
Graph = Callable[[Variables, Variables], Any]
_live: weakref.WeakSet = weakref.WeakSet()


def _symbols(arrays: Arrays) -> dict[str, Variable]:
    return {name: T.TensorType(a.dtype.name, [False] * a.ndim)(name) for name, a in arrays.items()}


def _compile(inputs: Sequence[Variable], outputs: Any, updates: Any = None) -> Any:
    function = theano.function(inputs, outputs, MODE, updates, on_unused_input="ignore")
    function.trust_input = True  # The inputs' types were read from arrays like these.
    _live.add(function)
    return function


class Function:
    """Evaluates a graph that returns a list of tensors."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._compiled: Any = None

    def __call__(self, parameters: Arrays, batch: Arrays) -> list[np.ndarray]:
        if self._compiled is None:
            p, b = _symbols(parameters), _symbols(batch)
            self._names = list(p), list(b)
            self._compiled = _compile([*p.values(), *b.values()], self._graph(p, b))
        p_names, b_names = self._names
        return self._compiled(*[parameters[n] for n in p_names], *[batch[n] for n in b_names])


def adam(
    parameter: Variable, gradient: Variable, mean: Variable, square: Variable, rate: Variable
) -> list[tuple[Variable, Variable]]:
    """Kingma and Ba (2015), as at the end of their section 2: `rate` has the bias correction."""
    f = np.dtype(parameter.dtype).type
    new_mean = f(0.9) * mean + f(0.1) * gradient
    new_square = f(0.999) * square + f(0.001) * T.sqr(gradient)
    step = rate * new_mean / (T.sqrt(new_square) + f(1e-8))
    return [(parameter, parameter - step), (mean, new_mean), (square, new_square)]


class Trainer:
    """Minimises a graph's loss with Adam. `start` begins a run, and forgets the one before."""

    def __init__(self, loss: Graph) -> None:
        self._loss = loss
        self._state: dict[str, list[Variable]] = {}  # A parameter and its two moments.
        self._compiled: Any = None

    def start(self, parameters: Arrays, rate: float) -> None:
        for function in _live:  # Each keeps its buffers, which add up over a table's rows.
            function.free()
        memory.give_back()
        self._rate, self._steps = rate, 0
        for name, value in parameters.items():
            if name not in self._state:
                self._state[name] = [theano.shared(value) for _ in range(3)]
            values = (value, np.zeros_like(value), np.zeros_like(value))
            for shared, first in zip(self._state[name], values, strict=True):
                shared.set_value(first)

    def step(self, batch: Arrays) -> float:
        """One update. Returns the loss before it."""
        if self._compiled is None:
            self._build(batch)
        self._steps += 1
        rate = self._rate * (1 - 0.999**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        loss = float(self._compiled(np.array(rate, np.float32), *[batch[n] for n in self._names]))
        if not np.isfinite(loss):
            raise FloatingPointError(f"the loss became {loss} at step {self._steps}")
        return loss

    def parameters(self) -> Arrays:
        return {name: state[0].get_value() for name, state in self._state.items()}

    def _build(self, batch: Arrays) -> None:
        p, b = {name: state[0] for name, state in self._state.items()}, _symbols(batch)
        rate, loss = T.fscalar("rate"), self._loss(p, b)
        gradients = theano.grad(loss, list(p.values()))
        updates = [
            update
            for (value, mean, square), gradient in zip(self._state.values(), gradients, strict=True)
            for update in adam(value, gradient, mean, square, rate)
        ]
        self._names = list(b)
        self._compiled = _compile([rate, *b.values()], loss, updates)
