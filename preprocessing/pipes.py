"""Input that can be read only once: standard input, a named pipe, or a shell's `<(command)`."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

HEAD_BYTES = 2**16
STANDARD = Path("-")
_DESCRIPTORS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


class Pipe(io.RawIOBase):
    """Its `head` is read at once and given again later, so that its format can be recognised."""

    def __init__(self, stream: IO[bytes], name: str, label: str) -> None:
        self.name, self._label = name, label
        self.head = stream.read(HEAD_BYTES)
        self._again = io.BytesIO(self.head)
        # After its end, a terminal would wait for more.
        self._rest: Any = stream if len(self.head) == HEAD_BYTES else self._again

    def __str__(self) -> str:
        return self._label

    def open(self, _mode: str) -> IO[bytes]:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._again.readinto(buffer) or self._rest.readinto(buffer)


def is_stream(path: Path) -> bool:
    """Whether `path` names a pipe, a device or an open descriptor, and not a file to rename."""
    if path == STANDARD or path.is_fifo() or path.is_char_device():
        return True
    return path.parent in _DESCRIPTORS and not path.is_dir()


@contextmanager
def opened(path: Path) -> Iterator[Pipe]:
    if path == STANDARD:
        yield Pipe(sys.stdin.buffer, "input", "standard input")
    else:
        with path.open("rb") as stream:
            yield Pipe(stream, path.name, str(path))
