"""The folder of compiled code. A damaged library would kill the process that loads it, so each is
sealed with its checksum when it is made, and checked before Theano starts."""

import hashlib
import shutil
import sys
import zlib
from pathlib import Path

import filelock

from theano_backend.engines import Engine, places, requirements


def prepare(engine: Engine) -> Path:
    """The folder for this engine on this machine, cleared of damaged libraries."""
    found = [check() for check in requirements.checks(engine).values()]
    # Compiled code is for one processor, and a cluster's nodes may share this cache.
    numpy_core = sys.modules.get("numpy._core._multiarray_umath")
    processor = (numpy_core or sys.modules["numpy.core._multiarray_umath"]).__cpu_features__
    here = Path(__file__).parent
    shaping = [here / "compiler.py", *sorted(here.parent.glob("*/repairs.py"))]
    repairs = [path.read_bytes() for path in shaping]
    machine = repr((found, requirements.installed("numpy"), processor, repairs))
    folder = places.compiled_folder(hashlib.sha256(machine.encode()).hexdigest()[:16])
    if _damaged(folder):
        # Another process may be compiling, and so not yet have sealed its library. It holds this.
        with filelock.FileLock(folder / ".lock"):
            for module in _damaged(folder):
                shutil.rmtree(module)
    return folder


def _checksum(library: Path) -> bytes:
    return zlib.crc32(library.read_bytes()).to_bytes(4, "big")


def seal(module: Path) -> None:
    """Note the checksum of the library in a module's folder."""
    for library in module.glob("*.so"):
        library.with_suffix(".crc").write_bytes(_checksum(library))


def _damaged(folder: Path) -> set[Path]:
    return {library.parent for library in folder.glob("*/*.so") if not _is_whole(library)}


def _is_whole(library: Path) -> bool:
    try:
        return library.with_suffix(".crc").read_bytes() == _checksum(library)
    except FileNotFoundError:
        return False
