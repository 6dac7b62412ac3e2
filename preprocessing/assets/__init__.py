"""The bundled analyser and word vectors, each beside a record of how it was made."""

import json
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from preprocessing import files
from preprocessing.errors import InputError

FOLDER = Path(__file__).parent
RECORD_FORMAT = 1


class Models(NamedTuple):
    """The trained models that a package bundles."""

    folder: Path
    names: tuple[str, ...]

    def bundled(self, name: str) -> Path:
        return self.folder / f"{name}.npz"

    def path(self, given: str | PathLike[str]) -> Path:
        """A model file or, where there is no such file, the bundled model of that name."""
        if Path(given).is_file():
            return Path(given)
        if given in self.names:
            return self.bundled(str(given))
        raise InputError(
            f"{given}: no such model file; the bundled ones are {', '.join(self.names)}"
        )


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
