"""Named arrays and a JSON header in one versioned .npz file. Nothing is pickled."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from preprocessing import files
from preprocessing.errors import InputError

Arrays = dict[str, np.ndarray]


def save(path: Path, kind: str, version: int, header: Mapping[str, Any], arrays: Arrays) -> None:
    text = json.dumps({"kind": kind, "format": version, **header})
    with files.writing(path) as stream:
        np.savez_compressed(stream, header=np.frombuffer(text.encode(), np.uint8), **arrays)


def load(path: Path, kind: str, version: int) -> tuple[dict[str, Any], Arrays]:
    foreign = InputError(f"{path}: not a biorepro {kind} file, or one that is cut off")
    try:
        with path.open("rb") as stream, np.load(stream, allow_pickle=False) as stored:
            arrays = dict(stored)
        header = json.loads(arrays.pop("header").tobytes())
        found_kind, found_version = header["kind"], int(header["format"])
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
    ):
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
