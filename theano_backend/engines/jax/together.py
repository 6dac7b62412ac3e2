"""Several runs at once, so that their steps and evaluations can share one call to the device.

Each run has a thread, but they take turns: one goes on until it asks for a step, or ends. When all
have asked, the steps that are alike are done in one call. No run needs to know of the others.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

Serve = Callable[[list[Any]], Sequence[Any]]
_mine = threading.local()


class _Abandoned(Exception):
    """Another run failed, or the user interrupted."""


class _Group:
    def __init__(self, size: int) -> None:
        self.turn = threading.Condition()
        self.running = size
        self.abandoned = False
        self.asked: dict[tuple[Serve, Hashable], dict[int, Any]] = defaultdict(dict)
        self.answers: dict[int, Any] = {}

    def take_part(self, number: int, job: Callable[[], object]) -> None:
        with self.turn:
            _mine.place = self, number
            try:
                job()
                self.running -= 1
                self._serve_when_all_have_asked()
            except _Abandoned:
                pass
            except BaseException:
                self.abandoned = True
                raise
            finally:
                self.turn.notify_all()

    def ask(self, number: int, serve: Serve, kind: Hashable, request: Any) -> Any:
        self.asked[serve, kind][number] = request
        self._serve_when_all_have_asked()
        self.turn.wait_for(lambda: number in self.answers or self.abandoned)
        if self.abandoned:
            raise _Abandoned
        return self.answers.pop(number)

    def _serve_when_all_have_asked(self) -> None:
        if sum(map(len, self.asked.values())) == self.running:
            while self.asked:
                (serve, _), requests = self.asked.popitem()
                numbers = sorted(requests)
                answers = serve([requests[number] for number in numbers])
                self.answers.update(zip(numbers, answers, strict=True))
            self.turn.notify_all()


def run(jobs: Sequence[Callable[[], object]]) -> None:
    """Do all of the jobs. The first failure stops the rest, and is raised here."""
    group = _Group(len(jobs))
    with ThreadPoolExecutor(len(jobs)) as threads:
        try:
            list(threads.map(group.take_part, range(len(jobs)), jobs))
        finally:
            group.abandoned = True


def ask(serve: Serve, kind: Hashable, request: Any) -> Any:
    """The answer to one request, which `serve` may be given along with others of its kind."""
    if not hasattr(_mine, "place"):
        return serve([request])[0]
    group, number = _mine.place
    return group.ask(number, serve, kind, request)
