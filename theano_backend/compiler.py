"""Repairs to the way Theano-PyMC 1.1.2 calls g++, made without touching its installed files."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import scipy_openblas32

FLAGS = [
    "-march=native",
    "-g0",  # Debug symbols cost compile time.
    "-fno-math-errno",  # With these two, square roots and comparisons vectorise.
    "-fno-trapping-math",
    # An op's loop follows so many checks that g++ guesses it is never run, and leaves it scalar.
    "-fno-guess-branch-probability",
    *(["-mprefer-vector-width=512"] if platform.machine() == "x86_64" else []),
    # scipy-openblas32 puts a prefix on its symbols.
    *(
        f"-D{kind}{name}_=scipy_{kind}{name}_"
        for kind in "sd"
        for name in ("gemm", "gemv", "ger", "dot", "axpy")
    ),
]

# The scan's bundled Cython output reaches into interpreter structures that Python 3.11 changed.
_CYTHON_SHORTCUTS = (
    "USE_PYLONG_INTERNALS",
    "FAST_THREAD_STATE",
    "USE_EXC_INFO_STACK",
    "FAST_PYCALL",
    "USE_DICT_VERSIONS",
)
_OP_PREAMBLE = "#include <Python.h>\n#include <iostream>\n"
# An element-wise op's loop. With many arrays, g++ gives up proving that its steps are independent.
_LOOP = "for(int i=0; i<n; i++){"
_COMMON_HEADERS = ("math.h", "vector", "algorithm", "numpy/arrayobject.h", "numpy/arrayscalars.h")


def repair_scan(source: str) -> str:
    source = source.replace(
        " PyCode_New(a, k, l, s, f, code, c, n, v, fv, cell, fn, name, fline, lnos)",
        ' PyCode_NewEmpty("scan_perform.pyx", "perform", fline)',
    ).replace("(frame)->f_lineno = (lineno)", "")
    # To see whether a step wrote its output in place, the scan compares two buffers. Under Python 3
    # that compares their contents, which took a fifth of all training time; it means the addresses.
    source = re.sub(
        r"PyObject_RichCompare\((\w+), __pyx_v_old_data, Py_EQ\)",
        r"PyBool_FromLong(PyMemoryView_GET_BUFFER(\1)->buf"
        r" == PyMemoryView_GET_BUFFER(__pyx_v_old_data)->buf)",
        source,
    )
    return "".join(f"#define CYTHON_{name} 0\n" for name in _CYTHON_SHORTCUTS) + source


def install(cmodule: Any, folder: Path) -> None:
    """Route every compile of Theano's `cmodule` through our repairs."""
    compile_str = cmodule.GCC_compiler.compile_str
    announced = False

    def repaired(module_name: str, src_code: str, **options: Any) -> Any:
        nonlocal announced
        if not announced:
            announced = True
            print("Compiling Theano graphs to C: a minute or two, once.", file=sys.stderr)
        if module_name == "scan_perform":
            src_code = repair_scan(src_code)
        elif src_code.startswith(_OP_PREAMBLE):
            src_code = src_code.replace(_LOOP, f"\n#pragma GCC ivdep\n{_LOOP}")
            header = _precompiled_header(cmodule, folder)
            options["preargs"] = [*options["preargs"], "-include", str(header)]
        options["lib_dirs"] = [*(options.get("lib_dirs") or ()), scipy_openblas32.get_lib_dir()]
        return compile_str(module_name, src_code, **options)

    cmodule.GCC_compiler.compile_str = staticmethod(repaired)
    # An extension needs no libpython, and many Pythons come without one that can be linked.
    cmodule.std_lib_dirs_and_libs.data = [], []


def _precompiled_header(cmodule: Any, folder: Path) -> Path:
    """Every op includes the same headers; parsing them once halves a cold compile.

    Theano holds its compile lock here. Where an op's flags differ, g++ reads the plain header.
    """
    header, compiled = folder / "common.h", folder / "common.h.gch"
    if not compiled.exists():
        header.write_text(_OP_PREAMBLE + "".join(f"#include <{h}>\n" for h in _COMMON_HEADERS))
        partial = folder / "common.partial"
        includes = [f"-I{path}" for path in cmodule.std_include_dirs()]
        flags = ["-O3", "-w", *cmodule.GCC_compiler.compile_args(), "-fvisibility=hidden"]
        command = ["g++", *flags, *includes, "-x", "c++-header", str(header), "-o", str(partial)]
        subprocess.run(command, check=True)
        os.replace(partial, compiled)
    return header
