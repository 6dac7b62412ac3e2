"""The bundled analyser, word vectors and models, each beside a record of how it was made."""

import json
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from preprocessing import files
from preprocessing.errors import InputError

FOLDER = Path(__file__).parent
RECORD_FORMAT = 1
TAGGERS = ("disease", "drug", "clinical", "biotope")
LINKERS = ("lives-in",)


def model_path(given: str | PathLike[str], bundled: Sequence[str]) -> Path:
    """A model file or, where there is no such file, the bundled model of that name."""
    if Path(given).is_file():
        return Path(given)
    if given in bundled:
        return FOLDER / f"{given}.npz"
    raise InputError(f"{given}: no such model file; the bundled ones are {', '.join(bundled)}")


def record_path(asset: Path) -> Path:
    return asset.with_name(asset.name.split(".")[0] + ".record.json")


def write_record(
    asset: Path, sources: Mapping[str, str], settings: Mapping[str, Any], ids: Sequence[str] = ()
) -> None:
    """Describe `asset`. `sources` maps each input to its SHA-256; `ids` are its documents."""
    record = {
        "format": RECORD_FORMAT,
        "file": asset.name,
        "sha256": files.sha256(asset),
        "sources": dict(sources),
        "settings": dict(settings),
    }
    if ids:
        listing = asset.with_name(asset.name.split(".")[0] + ".ids.xz")
        files.write(listing, "\n".join(sorted(ids)) + "\n")
        record |= {"documents": len(ids), "document_ids": listing.name}
    files.write(record_path(asset), json.dumps(record, indent=2) + "\n")
