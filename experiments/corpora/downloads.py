"""Pinned downloads. sources.json gives each file's place under the host, and its SHA-256.

The cache is laid out like the host, so it serves as a mirror on another machine.
"""

import hashlib
import json
import os
import time
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from experiments.cache import cache_folder, check_writable
from experiments.progress import track
from preprocessing import files
from preprocessing.errors import InputError
from preprocessing.messages import say

HOST = "https://raw.githubusercontent.com"
ATTEMPTS = 3
LONGEST_WAIT = 900  # Seconds. A host that asks for more is tried again by a later run.
_BUSY = (429, 503)
_WAIT_IF_UNSAID = 60


class Unavailable(InputError):
    """A corpus is neither in the cache nor to be had."""


class _Failure(Exception):
    """One attempt failed. `wait` is the seconds before another, or None if none would help."""

    def __init__(self, cause: str, wait: float | None = 1) -> None:
        super().__init__(cause)
        self.wait = wait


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
        check_writable(folder)
        _download(name, source, wanted)
    return folder


def _download(name: str, source: Source, wanted: list[str]) -> None:
    import requests

    host = os.environ.get("BIOREPRO_MIRROR") or HOST
    with requests.Session() as session:
        for file in track(wanted, f"Fetching {name}", len(wanted)):
            place = f"{source.folder}/{file}"
            if host.startswith(("http://", "https://")):
                url, get = f"{host.rstrip('/')}/{quote(place)}", partial(_from_host, session)
            else:
                mirror = Path(host.removeprefix("file://")).expanduser()
                url, get = str(mirror / place), partial(_from_mirror)
            data = _retrying(url, get, source.files[file])
            with files.writing(data_folder() / place, compress=False) as stream:
                stream.write(data)


def _retrying(url: str, get: Any, digest: str) -> bytes:
    attempt = 0
    while True:
        attempt += 1
        try:
            data = get(url)
            if hashlib.sha256(data).hexdigest() != digest:
                raise _Failure("its SHA-256 is not the pinned one")
            return data
        except _Failure as failure:
            if failure.wait is None or failure.wait > LONGEST_WAIT or attempt == ATTEMPTS:
                raise Unavailable(_advice(url, str(failure))) from None
            say(f"Fetching failed: {failure}. Trying again in {failure.wait:.0f} s.")
            time.sleep(failure.wait)


def _from_mirror(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise _Failure(str(error.strerror), wait=None) from None


def _from_host(session: Any, url: str) -> bytes:
    from requests import exceptions

    try:
        response = session.get(url, timeout=30)
    except exceptions.SSLError as error:
        remedy = "behind a proxy with its own certificate, set REQUESTS_CA_BUNDLE"
        raise _Failure(f"TLS failed ({_root_cause(error)}); {remedy}", wait=None) from None
    except exceptions.ProxyError as error:
        raise _Failure(f"the proxy failed ({_root_cause(error)}); check HTTPS_PROXY") from None
    except exceptions.RequestException as error:
        raise _Failure(f"the connection failed ({_root_cause(error)})") from None
    status = response.status_code
    if status in _BUSY:
        wait = _retry_after(response.headers.get("Retry-After", ""))
        raise _Failure(f"HTTP {status}, and the host asks for a wait of {wait:.0f} s", wait)
    if status != 200:
        raise _Failure(f"HTTP {status} {response.reason}", wait=1 if status >= 500 else None)
    return response.content


def _retry_after(header: str) -> float:
    """The header holds seconds, or a date."""
    import urllib3

    try:
        return urllib3.Retry().parse_retry_after(header)
    except urllib3.exceptions.InvalidHeader:
        return _WAIT_IF_UNSAID


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(error)


def _advice(url: str, cause: str) -> str:
    return (
        f"could not fetch {url}: {cause}.\n"
        f"The files so far are kept, so running this again resumes. Without a network, run "
        f"`make data` elsewhere, and copy the folder that it names to {data_folder()}, or point "
        f"BIOREPRO_MIRROR at it. `make demo` needs no download."
    )
