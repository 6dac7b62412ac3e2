"""How Theano calls the C++ compiler, changed without touching its installed files."""

import functools
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import joblib
import scipy_openblas32

from theano_backend.engines import places, requirements
from theano_backend.engines.c import LOOP, cache
from theano_backend.errors import SetupError

_AN_OP = "__struct_compiled_op"  # In the source of each op, but not in that of the linker or scan.
_COMMON_HEADERS = (
    *("Python.h", "iostream", "math.h", "vector", "algorithm"),
    *("numpy/arrayobject.h", "numpy/arrayscalars.h"),
)
_MOST_COMPILERS = 8  # Each takes up to 300 MB.
_NO_ROOM = re.compile(r"No space left on device|Disk quota exceeded|File too large|size limit")
_KILLED = re.compile(r"Killed|out of memory|virtual memory exhausted")
_ERROR = re.compile(r"(?:fatal )?error:? [^\n]{1,200}")


def _is_clang() -> bool:
    return "clang" in requirements.compiler()


def flags() -> list[str]:
    common = [
        "-g0",  # Debug symbols cost compile time.
        "-fno-math-errno",  # With these two, square roots and comparisons vectorise.
        "-fno-trapping-math",
    ]
    if platform.machine() == "x86_64":
        processor = ["-march=native", "-mprefer-vector-width=512"]
    else:
        processor = ["-mcpu=native"]
    # clang refuses the integers that Theano narrows in braces. g++ guesses that an op's loop,
    # after so many checks, never runs, and so leaves it scalar.
    own = ["-Wno-c++11-narrowing" if _is_clang() else "-fno-guess-branch-probability"]
    # scipy-openblas32 puts a prefix on its symbols.
    routines = [
        f"{kind}{name}_" for kind in "sd" for name in ("gemm", "gemv", "ger", "dot", "axpy")
    ]
    return [*processor, *common, *own, *(f"-D{name}=scipy_{name}" for name in routines)]


class _Ahead(threading.local):
    """While `noting`, a module that is missing is built in the background, and not waited for."""

    noting = False
    pool: ThreadPoolExecutor | None = None
    scratch = Path()
    builds: dict[str, Future[Path]]


_ahead = _Ahead()


@contextmanager
def side_by_side() -> Iterator[Callable[[], bool]]:
    """Compile on every core. Theano itself would build one module after another.

    A function that is made in here only starts its builds, and gets Python code in their place.
    The callable ends that, and says whether any began. A function made after it waits for them.
    """

    def stop_noting() -> bool:
        _ahead.noting = False
        return bool(_ahead.builds)

    with tempfile.TemporaryDirectory() as scratch:
        pool = ThreadPoolExecutor(min(joblib.cpu_count(), _MOST_COMPILERS))
        _ahead.pool, _ahead.scratch, _ahead.builds, _ahead.noting = pool, Path(scratch), {}, True
        try:
            yield stop_noting
        finally:
            _ahead.pool, _ahead.noting = None, False
            pool.shutdown(cancel_futures=True)


def install(cmodule: Any, folder: Path, repairs: Mapping[str, Callable[[str], str]]) -> None:
    """Route every compile of `cmodule` through here. `repairs` mend named modules' sources."""
    compile_str = cmodule.GCC_compiler.compile_str
    pragma = "clang loop vectorize(assume_safety)" if _is_clang() else "GCC ivdep"

    def builder(name: str, source: str, options: dict[str, Any]) -> Callable[[Path], Path]:
        """What builds a module in a folder, and returns its library."""
        source = repairs.get(name, str)(source)
        options["lib_dirs"] = [*(options.get("lib_dirs") or ()), scipy_openblas32.get_lib_dir()]
        if _AN_OP in source:
            source = source.replace(LOOP, f"\n#pragma {pragma}\n{LOOP}")
            header = _precompiled_header(cmodule, folder)
            options["preargs"] = [*options["preargs"], "-include", str(header)]

        def build(location: Path) -> Path:
            location.mkdir(exist_ok=True)
            compile_str(name, source, str(location), **options | {"py_module": False})
            return location / f"{name}.{cmodule.get_lib_extension()}"

        return build

    def compile_module(module_name: str, src_code: str, location: str, **options: Any) -> Any:
        _announce()
        begun = _ahead.builds if _ahead.pool else {}
        with _explaining(folder):
            if module_name not in begun:
                build = builder(module_name, src_code, options)
                if _ahead.pool and _ahead.noting:
                    begun[module_name] = _ahead.pool.submit(build, _ahead.scratch / module_name)
        if _ahead.noting:
            raise NotImplementedError  # Theano takes this to mean that the op has no C code.
        with _explaining(folder):
            if module_name in begun:
                library = Path(shutil.copy(begun[module_name].result(), location))
            else:
                library = build(Path(location))
            Path(location, "__init__.py").touch()
            cache.seal(Path(location))
            return cmodule.dlimport(str(library))

    cmodule.GCC_compiler.compile_str = staticmethod(compile_module)
    cmodule.print = _print_to_files_only
    # An extension needs no libpython, and many Pythons come without one that can be linked.
    cmodule.std_lib_dirs_and_libs.data = [], []


def _print_to_files_only(*words: object, file: Any = None, **options: Any) -> None:
    """Theano writes its sources with `print`. On a failure it would show the whole source too."""
    if file not in (None, sys.stdout, sys.stderr):
        print(*words, file=file, **options)


@functools.cache
def _announce() -> None:
    print("Compiling Theano graphs to C: up to a minute, once.", file=sys.stderr)


@contextmanager
def _explaining(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise places.unwritable(folder, error) from None
    except Exception as error:
        raise _explained(f"{error}\n{getattr(error, 'stderr', '')}", folder) from None


def _explained(output: str, folder: Path) -> SetupError:
    """One message with the cause of a failed compile, from all that the compiler said."""
    if _NO_ROOM.search(output):
        free = shutil.disk_usage(folder).free >> 20
        return SetupError(
            f"the disk filled up while compiling ({free} MB free in {folder}); free 1 GB there "
            "and in the temporary folder, or set BIOREPRO_CACHE and TMPDIR to folders with room"
        )
    if _KILLED.search(output):
        return SetupError("the compiler ran out of memory, or was killed; it needs about 1 GB")
    error = _ERROR.search(output)
    cause = error[0] if error else output.strip()[:300]
    return SetupError(
        f"{requirements.compiler_path()} could not compile Theano's code: {cause}. "
        "Check that it builds C++, or name another compiler in CXX"
    )


def _precompiled_header(cmodule: Any, folder: Path) -> Path:
    """Every op includes the same headers; parsing them once halves a cold compile.

    Theano holds its compile lock here. The header's size is noted, to show if it is ever cut off.
    """
    header, compiled, size = (folder / f"common.{ending}" for ending in ("h", "h.gch", "size"))
    source = "".join(f"#include <{name}>\n" for name in _COMMON_HEADERS)
    made = all(path.exists() for path in (header, compiled, size))
    if made and (header.read_bytes(), size.read_bytes()) == (source.encode(), _size(compiled)):
        return header
    header.write_text(source)
    partial = folder / "common.partial"
    includes = [f"-I{path}" for path in cmodule.std_include_dirs()]
    options = ["-O3", "-w", *cmodule.GCC_compiler.compile_args(), "-fvisibility=hidden", *includes]
    command = [requirements.compiler_path(), *options, "-x", "c++-header", header, "-o", partial]
    try:
        subprocess.run(command, check=True, capture_output=True, text=True)
        os.replace(partial, compiled)
    finally:
        partial.unlink(missing_ok=True)
    size.write_bytes(_size(compiled))
    return header


def _size(path: Path) -> bytes:
    return str(path.stat().st_size).encode()
