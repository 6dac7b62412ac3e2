"""Compiling graphs. A graph is a function of named parameters and of a batch's named arrays.

Compiling waits for the first call, whose arrays give the inputs' types. One function serves every
seed and corpus. `wide` names the arrays whose second axis varies too: see shapes.py.
"""

import importlib
import threading
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from theano_backend import device
from theano_backend.core import T, Variable, theano
from theano_backend.parameters import Arrays

Variables = Mapping[str, Variable]
Graph = Callable[[Variables, Variables], Any]
_engine = importlib.import_module(f"theano_backend.through_{'jax' if device.JAX else 'c'}")


class Function:
    """Evaluates a graph that returns a list of tensors. Rows of padding may follow in each."""

    def __init__(self, graph: Graph, wide: Collection[str] = ()) -> None:
        self._compiled = _engine.Evaluator(graph, wide)

    def __call__(self, parameters: Arrays, batch: Arrays) -> list[np.ndarray]:
        device.chosen()  # A device that was asked for too late is an error.
        return self._compiled(parameters, batch)


def adam(
    parameter: Variable, gradient: Variable, mean: Variable, square: Variable, rate: Variable
) -> list[Variable]:
    """Kingma and Ba (2015), as at the end of their section 2: `rate` has the bias correction."""
    f = np.dtype(parameter.dtype).type
    new_mean = f(0.9) * mean + f(0.1) * gradient
    new_square = f(0.999) * square + f(0.001) * T.sqr(gradient)
    step = rate * new_mean / (T.sqrt(new_square) + f(1e-8))
    return [parameter - step, new_mean, new_square]


class Trainer:
    """Minimises a graph's loss with Adam. `start` begins a run, and forgets the thread's last."""

    def __init__(self, loss: Graph, wide: Collection[str] = ()) -> None:
        self._loss = loss
        self._stepper = _engine.Stepper(self._update, wide)
        self._run = threading.local()

    def _update(
        self, state: Mapping[str, list[Variable]], batch: Variables, rate: Variable
    ) -> tuple[Variable, list[list[Variable]]]:
        """The loss, and the next state. That of a parameter is itself and its two moments."""
        p = {name: value for name, (value, _, _) in state.items()}
        loss = self._loss(p, batch)
        gradients = theano.grad(loss, list(p.values()))
        return loss, [
            adam(value, gradient, mean, square, rate)
            for (value, mean, square), gradient in zip(state.values(), gradients, strict=True)
        ]

    def start(self, parameters: Arrays, rate: float) -> None:
        device.chosen()
        self._run.rate, self._run.steps = rate, 0
        self._run.state = self._stepper.start(parameters)

    def step(self, batch: Arrays) -> float:
        """One update. Returns the loss before it."""
        run = self._run
        run.steps += 1
        rate = run.rate * (1 - 0.999**run.steps) ** 0.5 / (1 - 0.9**run.steps)
        loss = self._stepper.step(run.state, batch, rate)
        if not np.isfinite(loss):
            raise FloatingPointError(f"the loss became {loss} at step {run.steps}")
        return loss

    def parameters(self) -> Arrays:
        return self._stepper.read(self._run.state, 0)

    def mean_gradients(self) -> Arrays:
        """Adam's estimate. After one step, it is that step's gradient."""
        means = self._stepper.read(self._run.state, 1)
        return {name: mean / (1 - 0.9**self._run.steps) for name, mean in means.items()}
