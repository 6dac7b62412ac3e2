"""Reading text from files, folders and zips, and writing files atomically."""

import bz2
import gzip
import hashlib
import io
import lzma
import os
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from preprocessing.errors import InputError
from preprocessing.pipes import HEAD_BYTES, Pipe

Stored = Path | zipfile.Path
File = Stored | Pipe

MAX_FILE_BYTES = 256 * 2**20
MAX_LINE_BYTES = 16 * 2**20
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
}
_DEVICES = (Path("/dev"), Path("/dev/fd"))
_DAMAGE = (EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile)


def suffix(file: File) -> str:
    """The ending that names a file's format, in lower case: `.xml` for `a.XML.gz`."""
    name = Path(file.name.lower())
    return Path(name.stem).suffix if name.suffix in _DECOMPRESSORS else name.suffix


def stem(file: File) -> str:
    """A file's name without the endings of its format and its compression."""
    name = Path(file.name)
    return Path(name.stem).stem if name.suffix.lower() in _DECOMPRESSORS else name.stem


def walk(path: Stored) -> list[Stored]:
    """The files in a folder or a zip, sorted and without hidden ones; or the one file given."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if isinstance(path, Path) and path.is_file() and path.suffix.lower() == ".zip":
        try:
            path = zipfile.Path(path)
        except zipfile.BadZipFile as error:
            raise InputError(f"{path}: not a whole zip file ({error})") from None
    return _below(path)


def _below(path: Stored) -> list[Stored]:
    if not path.is_dir():
        return [path]
    children: list[Stored] = sorted(path.iterdir(), key=lambda child: child.name)
    visible = (child for child in children if not child.name.startswith((".", "__MACOSX")))
    return [file for child in visible for file in _below(child)]


@contextmanager
def open_bytes(file: File) -> Iterator[IO[bytes]]:
    """Open a file for reading, and decompress it if its name says so."""
    decompress = _DECOMPRESSORS.get(Path(file.name).suffix.lower(), lambda stream: stream)
    try:
        with file.open("rb") as stream:
            yield decompress(stream)
    except _DAMAGE as error:
        raise InputError(f"{file}: the file is cut off or damaged ({error})") from None


def decode(data: bytes, file: object, first_line: int = 1) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        raise InputError.at(file, line, "the text is not UTF-8; save it as UTF-8") from None


def head(file: File) -> str:
    """Enough of a file's start to tell its format by. A pipe can still be read whole after it."""
    if isinstance(file, Pipe):
        data = file.head
    else:
        with open_bytes(file) as stream:
            data = stream.read(HEAD_BYTES)
    return data.decode("utf-8-sig", "replace")


def read_text(file: File) -> str:
    """A whole file, with its line ends as they are."""
    with open_bytes(file) as stream:
        data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{file}: over the limit of {MAX_FILE_BYTES >> 20} MB a file; split it")
    return decode(data, file)


def read_lines(file: File) -> Iterator[tuple[int, str]]:
    """Stream a file of any size as (line number, line without its end)."""
    number = 0
    with open_bytes(file) as stream:
        while data := stream.readline(MAX_LINE_BYTES + 1):
            if len(data) > MAX_LINE_BYTES:
                cause = f"over the limit of {MAX_LINE_BYTES >> 20} MB a line"
                raise InputError.at(file, number + 1, cause)
            for line in io.StringIO(decode(data, file, number + 1), newline=None):
                number += 1
                yield number, line.rstrip("\n")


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


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file that appears whole or not at all. A pipe or a device is written to in place."""
    if path.is_fifo() or path.parent in _DEVICES:
        with path.open("ab") as stream:
            yield stream
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Fail now, rather than after the long job whose result goes to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"{path}: you may not write to that folder")


def write(path: Path, data: str | bytes) -> None:
    with writing(path) as stream:
        stream.write(data.encode() if isinstance(data, str) else data)


def write_compressed(path: Path, data: str | bytes) -> None:
    """Write an .xz file."""
    write(path, lzma.compress(data.encode() if isinstance(data, str) else data))


def sha256(path: File) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as stream:
        while block := stream.read(2**20):
            digest.update(block)
    return digest.hexdigest()
