"""What both papers' training shares: epochs, choosing among them, and ensembles of runs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from theano_backend.parameters import Arrays

Model = TypeVar("Model")
Item = TypeVar("Item")
Seed = int | tuple[int, int]


@dataclass(frozen=True)
class Epoch(Generic[Model]):
    """A model after an epoch, its mean loss in that epoch, and its F on dev if that was scored."""

    number: int
    model: Model
    loss: float
    dev_f1: float | None = None


Watch = Callable[[Epoch], None]


def unwatched(_: Epoch) -> None:
    pass


def shuffled_batches(
    items: Sequence[Item], size: int, rng: np.random.Generator
) -> Iterator[list[Item]]:
    """One epoch's batches."""
    shuffled = [items[n] for n in rng.permutation(len(items))]
    return (shuffled[first : first + size] for first in range(0, len(shuffled), size))


def last_epoch(epochs: Iterable[Epoch[Model]], watch: Watch) -> Epoch[Model]:
    """Train to the end."""
    for epoch in epochs:
        watch(epoch)
    return epoch


def best_epoch(
    epochs: Iterable[Epoch[Model]],
    score: Callable[[Model], float],
    watch: Watch,
    patience: float = np.inf,
    later_wins: bool = False,
) -> Epoch[Model]:
    """Train until `patience` epochs bring no gain, and return the epoch with the best score.

    Of equals the first wins, unless `later_wins`, or their score is 0: learning has not begun.
    """
    best, best_f1 = None, -1.0
    for trained in epochs:
        f1 = score(trained.model)
        epoch = replace(trained, dev_f1=f1)
        watch(epoch)
        if best is None or f1 > best_f1 or (f1 == best_f1 and (later_wins or not f1)):
            best, best_f1 = epoch, f1
        elif epoch.number - best.number >= patience:
            break
    assert best is not None
    return best


def other_members(
    train: Callable[[Seed], Iterable[Epoch[Model]]], seed: int, members: int, watch: Watch
) -> list[Model]:
    """Train all of an ensemble but its first member, each from a seed of its own."""
    return [last_epoch(train((seed, member)), watch).model for member in range(1, members)]


def averaged(old: Arrays, new: Arrays, epoch: int, most: float) -> Arrays:
    """A running mean of each epoch's parameters. The old mean's share grows from 0 to `most`."""
    share = min(most, (epoch - 1) / (epoch + 3))
    if not share:
        return new
    return {name: share * old[name] + (1 - share) * array for name, array in new.items()}
