"""Where results may be written, so that nothing of a user's is lost."""

import filecmp
import os
import shutil
import sys
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO

from preprocessing import files, pipes
from preprocessing.errors import InputError

DOCUMENTS, PAGE, ZIP = "documents", "a web page", "a zip"
_SITE = Path(__file__).resolve().parents[1]
_PACKAGES = (
    "biorepro", "experiments", "bgru_attention", "cwblstm", "preprocessing", "theano_backend"
)  # fmt: skip
_COMPANIONS = (".txt", ".ann", ".a1", ".a2", ".con")
_MODEL_ENDINGS = (".model", ".npz")


def checkout() -> Path | None:
    """The checkout that this code runs from, or None where it is an installed package."""
    return _SITE if (_SITE / "Makefile").exists() and (_SITE / "setup.py").exists() else None


def check_writable(out: Path) -> None:
    """Refuse a place that cannot or must not be written, before the long job that would fill it."""
    if pipes.is_stream(out):
        return
    out = out.resolve()
    if not checkout() and any(out.is_relative_to(_SITE / package) for package in _PACKAGES):
        raise InputError(
            f"{out}: is part of the installed biorepro; give a folder of your own, "
            "with --out or --results"
        )
    nearest = next(path for path in (out, *out.parents) if path.exists())
    if nearest != out and not nearest.is_dir():
        raise InputError(f"{out}: {nearest} is a file, not a folder; give another --out")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"{nearest}: you may not write there; give another --out")


def check_apart(out: Path | None, inputs: Iterable[Path], force: bool = False) -> None:
    """Refuse an output that could replace an input.

    An output below an input folder is never read. With `force`, it is taken for an earlier output.
    """
    if out is None or not out.exists() or pipes.is_stream(out):
        return
    target = out.resolve()
    for given in inputs:
        source = (Path("/dev/stdin") if given == pipes.STANDARD else given).resolve()
        if source.is_file():
            companions = {source.with_suffix(ending) for ending in _COMPANIONS}
            paired = source.suffix in _COMPANIONS
            clash = target.samefile(source) or (paired and target in {source.parent, *companions})
        else:
            inside = target.is_relative_to(source) and target.is_file()
            clash = target == source or (inside and not force)
        if clash:
            raise InputError(f"{out}: writing there could replace the input; give another --out")


def check_kind(out: Path, kind: str) -> None:
    """Refuse to replace a file by one of another kind, such as a corpus by a model."""
    if pipes.is_stream(out) or not out.exists():
        return
    if out.is_dir():
        raise InputError(f"{out}: is a folder, and this writes one file; give another --out")
    found = _kind_of(out)
    if found not in (None, kind):
        raise InputError(f"{out}: holds {found}, which {kind} may not replace; give another --out")


def _kind_of(path: Path) -> str | None:
    """What a file holds. None stands for nothing that could be lost: it is empty, or cut off."""
    from preprocessing import archives

    if not path.stat().st_size:
        return None
    if zipfile.is_zipfile(path):
        return archives.describe(path) or ZIP
    head = files.head(path)
    if files.suffix(path) in _MODEL_ENDINGS and head.startswith(b"PK"):
        return None
    if files.suffix(path) in (".html", ".htm") or head.lstrip().startswith(b"<!DOCTYPE html>"):
        return PAGE
    return "binary data" if b"\0" in head or head.startswith(b"%PDF") else DOCUMENTS


def is_standard_stream(path: Path) -> bool:
    """Whether this process's output or messages are being redirected into the file."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError, AttributeError):  # The stream may be no file at all.
            if os.path.samestat(os.fstat(stream.fileno()), path.stat()):
                return True
    return False


@contextmanager
def stream(out: Path | None) -> Iterator[IO[bytes]]:
    """A file, written atomically, or standard output."""
    if out is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with files.writing(out) as opened:
            yield opened


class Folder:
    """New files for a folder. They wait in a hidden one, and move in together or not at all."""

    def __init__(self, path: Path, force: bool) -> None:
        if path.exists() and not path.is_dir():
            raise InputError(f"{path}: is a file, and this writes a folder; give another --out")
        self._path = path
        self._force = force
        nearest = next(p for p in (path.absolute(), *path.absolute().parents) if p.exists())
        self._waiting = files.partial_path(nearest / "folder")

    def add(self, name: str, data: bytes) -> None:
        made, target = self._waiting / name, self._path / name
        made.write_bytes(data)
        if not target.exists():
            return
        if filecmp.cmp(made, target, shallow=False):
            made.unlink()
        elif not self._force or target.is_dir():
            raise InputError(
                f"{target}: exists, and would be changed, so nothing was written; "
                "give another --out, or --force to replace it"
            )

    def __enter__(self) -> "Folder":
        self._waiting.mkdir(mode=0o700)
        return self

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        try:
            if raised is None:
                self._path.mkdir(parents=True, exist_ok=True)
                for made in list(self._waiting.iterdir()):
                    files.replace(made, self._path / made.name)
        finally:
            shutil.rmtree(self._waiting)


class Zip:
    """New files for a zip, which is written as any one file is."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def add(self, name: str, data: bytes) -> None:
        member = zipfile.ZipInfo(name)  # It has no time, so the same files give the same bytes.
        member.external_attr = 0o644 << 16
        self._archive.writestr(member, data, zipfile.ZIP_DEFLATED)


@contextmanager
def zipped(out: Path) -> Iterator[Zip]:
    check_kind(out, ZIP)
    with files.writing(out) as opened, zipfile.ZipFile(opened, "w") as archive:
        yield Zip(archive)


def folder(out: Path, force: bool = False) -> AbstractContextManager[Folder | Zip]:
    """Somewhere to add named files: a folder or, if `out` ends so, a zip."""
    is_zip = out.suffix.lower() == ".zip" and not out.is_dir()
    return zipped(out) if is_zip else Folder(out, force)
