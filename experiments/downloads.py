"""Pinned downloads. sources.json gives each file's place under the host, and its SHA-256.

The cache is laid out like the host, so it serves as a mirror on another machine.
"""

import json
import os
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from experiments.progress import track
from preprocessing import files
from preprocessing.errors import InputError
from theano_backend.cache import cache_folder

HOST = "https://raw.githubusercontent.com"
RETRIES = 2


class Unavailable(InputError):
    """A corpus is neither in the cache nor to be had."""


@dataclass(frozen=True)
class Source:
    """One published data set: a folder on the host, and the hash of each file in it."""

    folder: str
    files: dict[str, str]


@cache
def sources() -> dict[str, Source]:
    listing = json.loads(files.read_text(Path(__file__).with_name("sources.json")))
    return {name: Source(**source) for name, source in listing.items()}


def data_folder() -> Path:
    return cache_folder() / "data"


def fetch(name: str) -> Path:
    """The local folder of a data set, with every file present and checked."""
    source = sources()[name]
    folder = data_folder() / source.folder
    wanted = [
        file
        for file, digest in source.files.items()
        if not (folder / file).is_file() or files.sha256(folder / file) != digest
    ]
    if wanted:
        _download(name, source, wanted)
    return folder


def _download(name: str, source: Source, wanted: list[str]) -> None:
    import pooch

    pooch.get_logger().setLevel("WARNING")
    host = os.environ.get("BIOREPRO_MIRROR") or HOST
    remote = host.startswith(("http://", "https://"))
    if remote:
        urls = {file: f"{host.rstrip('/')}/{quote(f'{source.folder}/{file}')}" for file in wanted}
    else:
        mirror = Path(host.removeprefix("file://")).expanduser()
        urls = {file: str(mirror / source.folder / file) for file in wanted}
    store = pooch.create(
        data_folder() / source.folder,
        base_url="",
        registry=source.files,
        urls=urls,
        retry_if_failed=RETRIES if remote else 0,
    )
    for file in track(wanted, f"Fetching {name}", len(wanted)):
        try:
            store.fetch(file, downloader=pooch.HTTPDownloader(timeout=30) if remote else _copy)
        except (OSError, ValueError) as error:
            raise Unavailable(_advice(urls[file], error)) from None


def _copy(source: str, target: str, _store: Any) -> None:
    shutil.copyfile(source, target)


def _advice(url: str, error: Exception) -> str:
    if isinstance(error, OSError):
        status = getattr(getattr(error, "response", None), "status_code", 200)
        cause = f"HTTP {status}" if status != 200 else error.strerror or "the connection failed"
    else:
        cause = "its SHA-256 is not the pinned one"
    return (
        f"could not fetch {url}: {cause}.\n"
        f"Run `make data` on a machine with a network, and copy the folder that it names to "
        f"{data_folder()}, or point BIOREPRO_MIRROR at it. `make demo` needs no download."
    )
