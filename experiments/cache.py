"""Where downloads and fresh runs are kept."""

import os
import tempfile
from pathlib import Path

import platformdirs

from preprocessing.errors import InputError


def cache_folder() -> Path:
    chosen = os.environ.get("BIOREPRO_CACHE") or platformdirs.user_cache_path("biorepro")
    return Path(chosen).expanduser().absolute()


def check_writable(folder: Path) -> None:
    """Make a folder of the cache. Say how to move the cache if it cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"{folder}: {error.strerror}; set BIOREPRO_CACHE to a folder that you may write to"
        ) from None
