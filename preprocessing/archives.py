"""Named arrays and a JSON header in one versioned .npz file. Nothing is pickled."""

import json
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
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


def load(path: Path, kind: str, version: int) -> tuple[dict[str, Any], Arrays]:
    """The header and the arrays of a file of this kind, whose format is `version` or older."""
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
    if found_version > version:
        raise InputError(f"{path}: has format {found_version}, from a newer biorepro; upgrade")
    return header, arrays


@contextmanager
def unpacking(path: Path) -> Iterator[None]:
    """Turns whatever goes wrong in making a model of a file's contents into one message."""
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError, IndexError, ArithmeticError) as error:
        raise InputError(f"{path}: this model cannot be used ({error})") from None


def check_model(found: Arrays, wanted: Arrays, vectors: object, bundled: object) -> None:
    """Compiled code trusts its arrays' types, and a model needs the vectors it learned with."""
    shapes = [
        {name: (a.shape, a.dtype) for name, a in arrays.items()} for arrays in (found, wanted)
    ]
    if shapes[0] != shapes[1]:
        raise ValueError("its parameters do not fit its settings")
    if vectors != bundled:
        raise ValueError("it was trained with other word vectors than the bundled ones")


def joined(members: Sequence[Arrays]) -> Arrays:
    """An ensemble's parameters under one set of names. The first member's have no prefix."""
    return {f"{n}/" * bool(n) + name: a for n, p in enumerate(members) for name, a in p.items()}


def parted(arrays: Arrays, names: Collection[str], members: int) -> list[Arrays]:
    return [{name: arrays[f"{n}/" * bool(n) + name] for name in names} for n in range(members)]
