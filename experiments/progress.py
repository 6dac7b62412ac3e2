"""Progress on standard error: a bar at a terminal, and an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

from rich import progress
from rich.console import Console, Group, RenderableType
from rich.live import Live

from preprocessing.messages import say

T = TypeVar("T")
_SECONDS_BETWEEN_LINES = 30


def track(
    items: Iterable[T],
    label: str,
    total: int | None = None,
    quiet: bool = False,
    weight: Callable[[T], float] = lambda _: 1,
    below: RenderableType | None = None,
) -> Iterator[T]:
    """`quiet` is for results that go to standard output: a bar would garble them on a terminal.

    `weight` is an item's work, where the mean item's is 1. The time left goes by it.
    `below` is drawn under the bar, and both go when the work ends.
    """
    console = Console(stderr=True)
    if quiet and sys.stdout.isatty():
        yield from items
    elif not console.is_terminal:
        yield from _logged(items, label, total, weight)
    else:
        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[done]}" + (f"/{total}" if total else "")),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
        )
        bar = progress.Progress(*columns, console=console, speed_estimate_period=3600)
        # The bar comes first, so that a window too short for the rest still shows it.
        shown = Group(bar, below) if below else bar
        with Live(shown, console=console, transient=bool(below), redirect_stdout=False):
            task = bar.add_task(label, total=total, done=0)
            for done, item in enumerate(items, 1):
                yield item
                bar.update(task, advance=weight(item), done=done)


def _logged(
    items: Iterable[T], label: str, total: int | None, weight: Callable[[T], float]
) -> Iterator[T]:
    """The pace is measured from the first line on, since the time before it includes compiling."""
    reported, work = time.monotonic(), 0.0
    first_line: tuple[float, float] | None = None
    for done, item in enumerate(items, 1):
        yield item
        work += weight(item)
        if (now := time.monotonic()) - reported < _SECONDS_BETWEEN_LINES:
            continue
        line = f"{label}: {done}/{total}" if total else f"{label}: {done}"
        if total and first_line:
            then, work_then = first_line
            pace = (now - then) / (work - work_then)
            line += f", about {timedelta(seconds=round(pace * (total - work)))} left"
        say(line)
        reported, first_line = now, first_line or (now, work)
