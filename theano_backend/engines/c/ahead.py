"""Compiling on every core. Theano itself would build one module after another.

A function is linked twice. The first time only starts the builds, and takes Python code in their
place. The second time waits for each.
"""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

import joblib

_MOST_COMPILERS = 8  # This bounds their memory on a machine with many cores.


class NotYetBuilt(NotImplementedError):
    """Theano takes this to mean that an op has no C code."""


@dataclass
class Builds:
    """The builds that have `begun`, by module. Nothing is waited for until `waiting` is set."""

    pool: ThreadPoolExecutor
    scratch: Path
    begun: dict[str, Future[Path]] = field(default_factory=dict)
    waiting: bool = False


_builds: ContextVar[Builds | None] = ContextVar("builds", default=None)


@contextmanager
def side_by_side() -> Iterator[Builds]:
    with tempfile.TemporaryDirectory() as scratch:
        pool = ThreadPoolExecutor(min(joblib.cpu_count(), _MOST_COMPILERS))
        builds = Builds(pool, Path(scratch))
        token = _builds.set(builds)
        try:
            yield builds
        finally:
            _builds.reset(token)
            pool.shutdown(cancel_futures=True)


def library(module: str, build: Callable[[Path], Path], location: Path) -> Path:
    """The module's library, in `location`. `build` makes it in a folder, and returns its path."""
    builds = _builds.get()
    if builds is None:
        return build(location)
    if module not in builds.begun:
        builds.begun[module] = builds.pool.submit(build, builds.scratch / module)
    if not builds.waiting:
        raise NotYetBuilt
    return Path(shutil.copy(builds.begun[module].result(), location))
