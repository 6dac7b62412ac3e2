"""Reading text from files, zips and pipes, and writing files atomically."""

import bz2
import gzip
import hashlib
import io
import lzma
import os
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from preprocessing.errors import InputError
from preprocessing.ledger import Ledger
from preprocessing.pipes import HEAD_BYTES, Pipe, is_stream

Stored = Path | zipfile.Path
File = Stored | Pipe

MAX_FILE_BYTES = 256 * 2**20
MAX_LINE_BYTES = 16 * 2**20
# Each wraps a stream, to read or to write. With no name or time in it, gzip's output repeats.
COMPRESSIONS: dict[str, Callable[..., Any]] = {
    ".gz": lambda stream, mode: gzip.GzipFile("", mode, 6, stream, mtime=0),
    ".xz": lzma.open,
    ".bz2": bz2.open,
}
_DAMAGE = (EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile)


def compression(file: File) -> str:
    """The ending that names a file's compression, or an empty string."""
    ending = os.path.splitext(file.name)[1].lower()
    return ending if ending in COMPRESSIONS else ""


def _split_name(file: File) -> tuple[str, str]:
    return os.path.splitext(file.name[: len(file.name) - len(compression(file))])


def suffix(file: File) -> str:
    """The ending that names a file's format, in lower case: `.xml` for `a.XML.gz`."""
    return _split_name(file)[1].lower()


def stem(file: File) -> str:
    """A file's name without the endings of its format and its compression."""
    return os.fsencode(_split_name(file)[0]).decode(errors="replace")


@contextmanager
def open_bytes(file: File) -> Iterator[IO[bytes]]:
    """Open a file for reading, and decompress it if its name says so."""
    try:
        with file.open("rb") as stream:
            ending = compression(file)
            yield COMPRESSIONS[ending](stream, "rb") if ending else stream
    except _DAMAGE as error:
        raise InputError(f"{file}: the file is cut off or damaged ({error})") from None


def decode(data: bytes, file: object, first_line: int = 1) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise InputError.at(file, line, "the text is not UTF-8; save it as UTF-8") from None
    if "\0" in text:
        line = first_line + text.count("\n", 0, text.index("\0"))
        raise InputError.at(file, line, "holds binary data or UTF-16; save it as UTF-8 text")
    return text


def head(file: File) -> bytes:
    """Enough of a file's start to tell its format by. A pipe can still be read whole after it."""
    if isinstance(file, Pipe):
        return file.head
    with open_bytes(file) as stream:
        return stream.read(HEAD_BYTES)


def head_lines(file: File) -> list[str]:
    """The lines of a file's head, blank ones too. A line that the head cuts off is left out."""
    data = head(file)
    text = io.StringIO(data.decode("utf-8-sig", "replace"), newline=None).read()
    lines = text.split("\n")
    return lines[:-1] if len(data) == HEAD_BYTES and len(lines) > 1 else lines


def read_text(file: File) -> str:
    """A whole file, with its line ends as they are."""
    with open_bytes(file) as stream:
        data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{file}: over the limit of {MAX_FILE_BYTES >> 20} MB a file; split it")
    return decode(data, file)


def read_lines(file: File, ledger: Ledger | None = None) -> Iterator[tuple[int, str]]:
    """Stream a file of any size as (line number, line without its end).

    Where each line is a document, a `ledger` lets the reader go on past one that is too long.
    """
    number = 0
    with open_bytes(file) as stream:
        read_line = partial(stream.readline, MAX_LINE_BYTES + 1)
        while data := read_line():
            if len(data) > MAX_LINE_BYTES:
                number += 1
                cause = f"over the limit of {MAX_LINE_BYTES >> 20} MB a line; split it"
                (ledger or Ledger()).fail(InputError.at(file, number, cause))
                while data and not data.endswith(b"\n"):
                    data = read_line()
                continue
            text = decode(data, file, number + 1).removesuffix("\n").removesuffix("\r")
            for line in text.split("\r"):
                number += 1
                yield number, line


def read_blocks(file: File) -> Iterator[list[tuple[int, str]]]:
    """Stream the runs of numbered lines that blank lines separate."""
    block: list[tuple[int, str]] = []
    for number, line in read_lines(file):
        if line.strip():
            block.append((number, line))
        elif block:
            yield block
            block = []
    if block:
        yield block


def partial_path(path: Path) -> Path:
    """A hidden name beside `path`, under which it can be made. No reader takes hidden files."""
    return path.with_name(f".{uuid.uuid4().hex}.partial")


def replace(made: Path, path: Path) -> None:
    """Move a finished file into place. A file that it replaces passes on its mode."""
    if path.exists():
        shutil.copymode(path, made)
    made.replace(path)


@contextmanager
def writing(path: Path, compress: bool = True) -> Iterator[IO[bytes]]:
    """Write a file that appears whole or not at all, compressed if its name says so.

    Without `compress`, the bytes are written as they are. A pipe or a device is written to in
    place, and a link goes on pointing at the new file.
    """
    if is_stream(path):
        with path.open("ab") as stream:
            yield stream
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    made = partial_path(target)
    try:
        with made.open("xb") as stream:
            if target.exists():  # Private text is never open to others, even for a moment.
                shutil.copymode(target, made)
            if compress and (ending := compression(path)):
                with COMPRESSIONS[ending](stream, "wb") as compressed:
                    yield compressed
            else:
                yield stream
            stream.flush()
            os.fsync(stream.fileno())
        made.replace(target)
    except OSError as error:
        if error.filename in (None, str(made)):
            error.filename = str(path)
        raise
    finally:
        made.unlink(missing_ok=True)


def write(path: Path, data: str | bytes) -> None:
    with writing(path) as stream:
        stream.write(data.encode() if isinstance(data, str) else data)


def sha256(path: File) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(2**20):
            digest.update(block)
    return digest.hexdigest()
