"""Listing the files of a folder or a zip."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from preprocessing.errors import InputError
from preprocessing.files import Stored
from preprocessing.ledger import Ledger

_ENCRYPTED = 0x1  # A flag of a zip's member.
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)


def walk(path: Stored, ledger: Ledger | None = None) -> list[Stored]:
    """The files in a folder or a zip, sorted and without hidden ones; or the one file given."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if isinstance(path, Path) and path.is_file() and path.suffix.lower() == ".zip":
        path = _open_zip(path)
    if not path.is_dir():
        return [path]
    return list(_below(path, ledger or Ledger(), set()))


def _open_zip(path: Path) -> zipfile.Path:
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise InputError(f"{path}: not a whole zip file ({error})") from None
    members = archive.infolist()
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise InputError(f"{path}: needs a password; unpack it, and give the folder")
    if any(member.compress_type not in _ZIP_METHODS for member in members):
        raise InputError(f"{path}: has a rare kind of compression; unpack it, and give the folder")
    return zipfile.Path(archive)


def _below(folder: Stored, ledger: Ledger, visited: set[Path]) -> Iterator[Stored]:
    """Links may lead to a folder twice, or in a circle. Each folder is listed once."""
    if isinstance(folder, Path):
        if folder.resolve() in visited:
            ledger.note("Skipped links to a folder that was already read", folder)
            return
        visited.add(folder.resolve())
    try:
        children: list[Stored] = sorted(folder.iterdir(), key=lambda child: child.name)
    except PermissionError as error:
        ledger.fail(InputError(f"{folder}: {error.strerror}"))
        return
    for child in children:
        if child.name.startswith((".", "__MACOSX")):
            ledger.note("Skipped hidden files and folders", child.name)
        elif child.is_dir():
            yield from _below(child, ledger, visited)
        elif child.is_file():
            yield child
        else:
            ledger.note("Skipped broken links, pipes and devices", child)
