"""Compiling graphs. A graph is a function of named parameters and of a batch's named arrays.

Compiling waits for the first call, whose arrays give the inputs' types. One function serves every
seed, corpus and thread. `wide` names the arrays whose second axis varies too.

A graph that is given as a `partial` of a package's function is also kept on disk, once compiled.
Its arguments' `repr` must say all about them, and it may draw only on its package and this one.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any, SupportsFloat

import numpy as np

from theano_backend import engines
from theano_backend.core import T, Variable, theano
from theano_backend.parameters import Arrays
from theano_backend.recurrence import fast_gradients

Variables = Mapping[str, Variable]
Graph = Callable[[Variables, Variables], Any]
_compiling = engines.functions()
_VALUE, _MEAN = 0, 1  # Places in a parameter's state.


class Function:
    """Evaluates a graph that returns a list of tensors. Rows of padding may follow in each."""

    def __init__(self, graph: Graph, wide: Collection[str] = ()) -> None:
        self._compiled = _compiling.Evaluator(graph, wide)

    def __call__(self, parameters: Arrays, batch: Arrays) -> list[np.ndarray]:
        engines.device()  # A device that was asked for too late is an error.
        return self._compiled(parameters, batch)


def adam(
    parameter: Variable, gradient: Variable, mean: Variable, square: Variable, step_size: Variable
) -> list[Variable]:
    """Kingma and Ba (2015), as at the end of their section 2: the step size corrects the bias."""
    number = np.dtype(parameter.dtype).type
    new_mean = number(0.9) * mean + number(0.1) * gradient
    new_square = number(0.999) * square + number(0.001) * T.sqr(gradient)
    step = step_size * new_mean / (T.sqrt(new_square) + number(1e-8))
    return [parameter - step, new_mean, new_square]


def _update(
    loss_of: Graph, state: Mapping[str, list[Variable]], batch: Variables, step_size: Variable
) -> tuple[Variable, list[list[Variable]]]:
    """The loss, and the next state. That of a parameter is itself and its two moments."""
    p = {name: value for name, (value, _, _) in state.items()}
    with fast_gradients():
        loss = loss_of(p, batch)
    gradients = theano.grad(loss, list(p.values()))
    return loss, [
        adam(value, gradient, mean, square, step_size)
        for (value, mean, square), gradient in zip(state.values(), gradients, strict=True)
    ]


class Trainer:
    """A graph's loss, compiled with Adam's update. It serves any number of runs at once."""

    def __init__(self, loss: Graph, wide: Collection[str] = ()) -> None:
        self._stepper = _compiling.Stepper(loss, _update, wide)

    def start(self, parameters: Arrays, learning_rate: float) -> "TrainingRun":
        engines.device()
        return TrainingRun(self._stepper, parameters, learning_rate)


class TrainingRun:
    """One run of Adam, with its own copy of the parameters."""

    def __init__(self, stepper: Any, parameters: Arrays, learning_rate: float) -> None:
        self._stepper = stepper
        self._state = stepper.start(parameters)
        self._learning_rate = learning_rate
        self._steps = 0
        self._last_loss: SupportsFloat = 0.0

    def step(self, batch: Arrays) -> SupportsFloat:
        """Update the parameters once. Return the loss before the update.

        A GPU works on while the next batch is made, until `float` of this loss waits for it.
        """
        steps = self._steps + 1
        step_size = self._learning_rate * (1 - 0.999**steps) ** 0.5 / (1 - 0.9**steps)
        loss = self._stepper.step(self._state, batch, step_size)
        self._check_last_loss()
        self._steps, self._last_loss = steps, loss
        return loss

    def _check_last_loss(self) -> None:
        if not np.isfinite(loss := float(self._last_loss)):
            raise FloatingPointError(f"the loss became {loss} at step {self._steps}")

    def parameters(self) -> Arrays:
        self._check_last_loss()
        return self._stepper.read(self._state, _VALUE)

    def mean_gradients(self) -> Arrays:
        """Adam's estimate of the gradients. After one step, it is that step's gradients."""
        means = self._stepper.read(self._state, _MEAN)
        return {name: mean / (1 - 0.9**self._steps) for name, mean in means.items()}
