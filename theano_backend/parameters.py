"""A model's parameters are a dictionary of float32 arrays. These are their first values."""

import numpy as np

Arrays = dict[str, np.ndarray]
LSTM_GATES = "ifog"


def uniform(rng: np.random.Generator, bound: float, *shape: int) -> np.ndarray:
    return rng.uniform(-bound, bound, shape).astype(np.float32)


def truncated_normal(rng: np.random.Generator, sd: float, *shape: int) -> np.ndarray:
    """As in TensorFlow, a value beyond two standard deviations is drawn again."""
    values = rng.standard_normal(shape)
    while (beyond := np.abs(values) > 2).any():
        values[beyond] = rng.standard_normal(beyond.sum())
    return (sd * values).astype(np.float32)


def glorot(rng: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    """Glorot and Bengio (2010)."""
    return uniform(rng, (6 / (rows + columns)) ** 0.5, rows, columns)


def lstm(
    rng: np.random.Generator, name: str, inputs: int, size: int, biases: bool = True
) -> Arrays:
    """Initialised as one (inputs + size, 4 size) matrix, forget bias 1, as TensorFlow's cell is.

    Without `biases` it has the matrices alone, and its first state is 0.
    """
    bound = (6 / (inputs + 5 * size)) ** 0.5
    arrays = {f"{name}.{state}0": np.zeros(size, np.float32) for state in "hc" if biases}
    for gate in LSTM_GATES:
        arrays[f"{name}.U_{gate}"] = uniform(rng, bound, inputs, size)
        arrays[f"{name}.W_{gate}"] = uniform(rng, bound, size, size)
        if biases:
            arrays[f"{name}.b_{gate}"] = np.full(size, 1 if gate == "f" else 0, np.float32)
    return arrays


def with_u_and_w_swapped(arrays: Arrays) -> Arrays:
    """An LSTM's parameters from a model file of format 2, where W multiplied the input."""
    swaps = {f"{old}_{gate}": f"{new}_{gate}" for old, new in ("UW", "WU") for gate in LSTM_GATES}
    return {name[:-3] + swaps.get(name[-3:], name[-3:]): array for name, array in arrays.items()}
