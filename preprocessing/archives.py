"""Named arrays and a JSON header in one versioned .npz file. Nothing is pickled."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from preprocessing import files
from preprocessing.errors import InputError

Arrays = dict[str, np.ndarray]
_SCALES = ":scales"
_SMALLEST_COMPACTED = 5000
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    KeyError,
    TypeError,
    AttributeError,
    RuntimeError,
)


def save(path: Path, kind: str, version: int, header: Mapping[str, Any], arrays: Arrays) -> None:
    text = json.dumps({"kind": kind, "format": version, **header})
    with files.writing(path) as stream:
        np.savez_compressed(stream, header=np.frombuffer(text.encode(), np.uint8), **arrays)


def quantised(matrix: np.ndarray, least: float, scale_type: type) -> tuple[np.ndarray, np.ndarray]:
    """Split a matrix into a byte for each number, and a scale of `least` or more for each row."""
    scales = np.maximum(np.abs(matrix).max(axis=-1, keepdims=True) / 127, least).astype(scale_type)
    return np.rint(matrix / scales).astype(np.int8), scales


def compact(arrays: Arrays) -> Arrays:
    """Quantise the large arrays, which leaves a quarter of the size."""
    stored = dict(arrays)
    for name, array in arrays.items():
        if array.size >= _SMALLEST_COMPACTED:
            stored[name], stored[name + _SCALES] = quantised(array, 1e-9, np.float32)
    return stored


def expand(stored: Arrays) -> Arrays:
    """Undoes `compact`, to within its rounding. Other arrays pass through."""
    return {
        name: array * stored[name + _SCALES] if name + _SCALES in stored else array
        for name, array in stored.items()
        if not name.endswith(_SCALES)
    }


def read_header(path: Path) -> dict[str, Any]:
    with path.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
        return json.loads(stored["header"].tobytes())


def describe(path: Path) -> str | None:
    """What kind of file of ours this is, in words, or None if it is not ours."""
    try:
        return described(read_header(path)["kind"])
    except _DAMAGE:
        return None


def described(kind: str) -> str:
    return f"a {kind} file"


def load(path: Path, kind: str, formats: Sequence[int]) -> tuple[dict[str, Any], Arrays]:
    """The header and the arrays of a file of this kind, in one of these formats."""
    foreign = InputError(f"{path}: not a biorepro {kind} file, or one that is cut off")
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            arrays = dict(stored)
        header = json.loads(arrays.pop("header").tobytes())
        found_kind, found_version = header["kind"], int(header["format"])
    except _DAMAGE:
        raise foreign from None
    if found_kind != kind:
        raise foreign
    if found_version > max(formats):
        raise InputError(f"{path}: has format {found_version}, from a newer biorepro; upgrade")
    if found_version not in formats:
        raise InputError(f"{path}: has format {found_version}, which is not read; make it again")
    return header, arrays


@contextmanager
def unpacking(path: Path) -> Iterator[None]:
    """Turns whatever goes wrong in making a model of a file's contents into one message."""
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError, IndexError, ArithmeticError) as error:
        raise InputError(f"{path}: this model cannot be used ({error})") from None


def with_tuples(fields: Mapping[str, Any]) -> dict[str, Any]:
    """JSON has no tuples, and frozen settings can hold no lists."""
    return {name: tuple(v) if isinstance(v, list) else v for name, v in fields.items()}


def check_vectors(stored: Mapping[str, str], bundled: Mapping[str, str]) -> None:
    """A model needs the very vectors that it learned with. Both map a table's name to its hash."""
    if stored != bundled:
        raise ValueError("it was trained with other word vectors than the bundled ones")


def check_shapes(found: Arrays, wanted: Arrays) -> None:
    """Compiled code trusts its arrays' shapes and types."""

    def shapes(arrays: Arrays) -> dict[str, Any]:
        return {name: (array.shape, array.dtype) for name, array in arrays.items()}

    if shapes(found) != shapes(wanted):
        raise ValueError("its parameters do not fit its settings")


def _member_name(member: int, name: str) -> str:
    return f"{member}/{name}" if member else name


def joined(members: Sequence[Arrays]) -> Arrays:
    """An ensemble's parameters under one set of names."""
    return {
        _member_name(member, name): array
        for member, parameters in enumerate(members)
        for name, array in parameters.items()
    }


def parted(arrays: Arrays, like: Sequence[Arrays]) -> list[Arrays]:
    """Undo `joined`, for members whose parameters must have the shapes of `like`."""
    check_shapes(arrays, joined(like))
    return [{name: arrays[_member_name(n, name)] for name in one} for n, one in enumerate(like)]
