"""Timing rivals fairly on a machine whose speed drifts."""

import time
from collections.abc import Callable, Mapping
from statistics import median

ROUNDS = 5
SMALL_BATCH = 5


def race(work: Mapping[str, Callable[[], object]], rounds: int = ROUNDS) -> dict[str, float]:
    """Each job's median seconds. The jobs take turns, after one round that warms them up."""
    seconds: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(rounds + 1):
        for name, job in work.items():
            started = time.perf_counter()
            job()
            seconds[name].append(time.perf_counter() - started)
    return {name: median(times[1:]) for name, times in seconds.items()}


def in_batches(items: list, size: int) -> list[list]:
    return [items[first : first + size] for first in range(0, len(items), size)]


def line(label: str, amount: int, unit: str, seconds: Mapping[str, float]) -> str:
    """Our rate, each peer's, and our speed over each. `seconds` has ours under "ours"."""
    ours = seconds["ours"]
    peers = (f"{n} {amount / s:,.0f} ({s / ours:.2f}x)" for n, s in seconds.items() if n != "ours")
    return "; ".join([f"{label}: {amount / ours:,.0f} {unit}/s", *peers])
