"""The papers' equations in plain float64 NumPy, one sequence at a time. No product code is used."""

from itertools import product

import numpy as np


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x - x.max()) / np.exp(x - x.max()).sum()


def gru(p, name, xs):
    W_r, W_z, W, U_r, U_z, U = (p[f"{name}.{m}_{k}"].T for m in "WU" for k in "rzh")
    h, states = np.zeros(len(U)), []
    for x in xs:
        r = sigmoid(W_r @ x + U_r @ h)
        candidate = np.tanh(W @ x + U @ (r * h))
        z = sigmoid(W_z @ x + U_z @ h)
        h = z * h + (1 - z) * candidate
        states.append(h)
    return np.array(states)


def lstm(p, name, xs):
    zeros = np.zeros(len(p[f"{name}.W_i"]))
    p = {f"{name}.{part}": zeros for part in ("h0", "c0", "b_i", "b_f", "b_o", "b_g")} | p
    h, c, states = p[f"{name}.h0"], p[f"{name}.c0"], []
    for x in xs:
        i, f, o, g = (
            p[f"{name}.U_{k}"].T @ x + p[f"{name}.W_{k}"].T @ h + p[f"{name}.b_{k}"] for k in "ifog"
        )
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        h = sigmoid(o) * np.tanh(c)
        states.append(h)
    return np.array(states)


def path_scores(z, transitions):
    """Every tag path, with its score."""
    return {
        path: z[range(len(z)), path].sum() + transitions[path[:-1], path[1:]].sum()
        for path in product(range(len(transitions)), repeat=len(z))
    }


def doubles(parameters):
    return {name: value.astype(np.float64) for name, value in parameters.items()}


def scrambled(parameters, rng):
    """Values far from the initial ones, where zeros and symmetry could hide a fault."""
    return {name: rng.normal(0, 0.5, a.shape).astype(np.float32) for name, a in parameters.items()}


def assert_gradients(loss, parameters, gradients, rng):
    """Each parameter's gradient, along a random direction, equals a central difference."""
    exact = doubles(parameters)
    for (name, value), gradient in zip(exact.items(), gradients, strict=True):
        direction = rng.normal(size=value.shape)
        up, down = (loss(exact | {name: value + step * direction}) for step in (1e-6, -1e-6))
        expected = (up - down) / 2e-6
        assert abs(expected) > 1e-7, f"{name} does not reach the loss"
        np.testing.assert_allclose((gradient * direction).sum(), expected, 2e-3, 2e-5, err_msg=name)
