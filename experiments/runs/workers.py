"""Worker processes, which end with their parent, and whose death gets advice."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from preprocessing import messages
from theano_backend.errors import SetupError

_SECONDS_BETWEEN_LOOKS = 0.5


def _start_worker(parent: int) -> None:
    """A parent that is killed cannot stop its workers, so each watches for it to go."""
    messages.silence()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's, which ends its workers.

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def pool(jobs: int, **options: Any) -> Iterator[Any]:
    """A `joblib.Parallel`. With one job, the work is done in this process."""
    import joblib
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    watching = {"initializer": _start_worker, "initargs": (os.getpid(),)} if jobs > 1 else {}
    try:
        with joblib.Parallel(jobs, batch_size=1, **watching, **options) as parallel:
            yield parallel
    except TerminatedWorkerError:
        raise SetupError(
            "a worker process was killed, most often for want of memory: each needs up to 1.3 GB. "
            "Run this again with fewer --jobs; a table resumes where it stopped"
        ) from None
