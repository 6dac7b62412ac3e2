"""How Theano calls the C++ compiler, changed without touching its installed files."""

import functools
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import scipy_openblas32

from theano_backend.engines import places, requirements
from theano_backend.engines.c import LOOP, ahead, cache
from theano_backend.errors import SetupError

_AN_OP = "__struct_compiled_op"  # In the source of each op, but not in that of the linker or scan.
_COMMON_HEADERS = (
    *("Python.h", "iostream", "math.h", "vector", "algorithm"),
    *("numpy/arrayobject.h", "numpy/arrayscalars.h"),
)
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


def install(cmodule: Any, folder: Path, repairs: Mapping[str, Callable[[str], str]]) -> None:
    """Route every compile of `cmodule` through here. `repairs` mend named modules' sources."""
    compile_str = cmodule.GCC_compiler.compile_str
    pragma = "clang loop vectorize(assume_safety)" if _is_clang() else "GCC ivdep"

    def compile_module(module_name: str, src_code: str, location: str, **options: Any) -> Any:
        _announce()
        source = repairs.get(module_name, str)(src_code)
        options["lib_dirs"] = [*(options.get("lib_dirs") or ()), scipy_openblas32.get_lib_dir()]

        def build(place: Path) -> Path:
            place.mkdir(exist_ok=True)
            compile_str(module_name, source, str(place), **options | {"py_module": False})
            return place / f"{module_name}.{cmodule.get_lib_extension()}"

        with _explaining(folder):
            if _AN_OP in source:
                source = source.replace(LOOP, f"\n#pragma {pragma}\n{LOOP}")
                header = _precompiled_header(cmodule, folder)
                options["preargs"] = [*options["preargs"], "-include", str(header)]
                library = ahead.library(module_name, build, Path(location))
            else:
                # The scan only calls Python's API. All else waits for it, and -O3 doubles the wait.
                options["preargs"] = [*options["preargs"], "-O1"]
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
    except ahead.NotYetBuilt:
        raise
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
