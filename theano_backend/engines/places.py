"""Where an engine keeps its compiled code, and the settings that it is imported under."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from theano_backend.errors import SetupError


def compiled_folder(name: str) -> Path:
    """Make a folder for compiled code, in the cache. One that cannot be written is an error."""
    cache = os.environ.get("BIOREPRO_CACHE") or platformdirs.user_cache_path("biorepro")
    folder = Path(cache).expanduser().absolute() / "compiled" / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise unwritable(folder, error) from None
    return folder


def unwritable(folder: Path, error: OSError) -> SetupError:
    return SetupError(
        f"compiled code cannot be written to {folder}: {error.strerror}. "
        "Set BIOREPRO_CACHE to a folder that you may write to, with 1 GB free"
    )


@contextmanager
def environment(**variables: str) -> Iterator[None]:
    """Set environment variables for a while. Theano and PyTensor read theirs on import."""
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
