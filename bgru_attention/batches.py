"""From instances to the arrays that the graph reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from theano_backend.lanes import Lanes
from theano_backend.parameters import Arrays

EMBEDDINGS = ("words", "tags", "to_source", "to_target")
WIDE = ("members", "grid")  # Both of their axes vary from batch to batch.
_MOST_LANES = 24


class Encoded(NamedTuple):
    """`ids` has a row a word, and a column for each of `EMBEDDINGS`."""

    ids: np.ndarray
    label: int


def make_batch(
    items: Sequence[Encoded], most_lanes: int = _MOST_LANES, block: int = 1
) -> tuple[Arrays, Lanes]:
    """Lay the instances' words in lanes. graph.py says what each array holds."""
    lengths = [len(item.ids) for item in items]
    lanes = Lanes(lengths, min(most_lanes, _MOST_LANES), block)
    ids = lanes.lay(np.concatenate([item.ids for item in items]))
    members = np.zeros((len(items), len(ids)), np.float32)
    members[lanes.owners, lanes.slots] = 1
    places = lanes.places()
    grid = np.zeros((len(items), max(lengths)), int)
    grid[lanes.owners, places] = lanes.slots + 1
    batch = dict(zip(EMBEDDINGS, ids.T.copy(), strict=True))
    batch |= {"starts": lanes.starts(), "stops": lanes.stops(), "members": members}
    batch |= {"grid": grid, "owners": lanes.lay(lanes.owners), "places": lanes.lay(places)}
    return batch | {"first": lanes.first, "last": lanes.last}, lanes
