"""A model's parameters are a dictionary of float32 arrays. These are their first values."""

import numpy as np

Arrays = dict[str, np.ndarray]
LSTM_GATES = "ifog"


def uniform(rng: np.random.Generator, bound: float, *shape: int) -> np.ndarray:
    return rng.uniform(-bound, bound, shape).astype(np.float32)


def glorot(rng: np.random.Generator, rows: int, columns: int) -> np.ndarray:
    """Glorot and Bengio (2010)."""
    return uniform(rng, (6 / (rows + columns)) ** 0.5, rows, columns)


def lstm(rng: np.random.Generator, name: str, inputs: int, size: int) -> Arrays:
    """Initialised as one (inputs + size, 4 size) matrix, forget bias 1, as TensorFlow's cell is."""
    bound = (6 / (inputs + 5 * size)) ** 0.5
    arrays = {f"{name}.{state}0": np.zeros(size, np.float32) for state in "hc"}
    for gate in LSTM_GATES:
        arrays[f"{name}.W_{gate}"] = uniform(rng, bound, inputs, size)
        arrays[f"{name}.U_{gate}"] = uniform(rng, bound, size, size)
        arrays[f"{name}.b_{gate}"] = np.full(size, gate == "f", np.float32)
    return arrays


def averaged(old: Arrays, new: Arrays, epoch: int, most: float | None) -> Arrays:
    """A running mean of each epoch's parameters. The old mean's share grows from 0 to `most`."""
    share = min(most or 0, (epoch - 1) / (epoch + 3))
    return {name: share * old[name] + (1 - share) * a for name, a in new.items()} if share else new
