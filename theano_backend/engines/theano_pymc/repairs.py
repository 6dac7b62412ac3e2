"""Repairs to Theano-PyMC 1.1.2, made without touching its installed files."""

import re
import zlib
from typing import Any

# The scan's bundled Cython output reaches into interpreter structures that Python 3.11 changed.
_CYTHON_SHORTCUTS = (
    "USE_PYLONG_INTERNALS",
    "FAST_THREAD_STATE",
    "USE_EXC_INFO_STACK",
    "FAST_PYCALL",
    "USE_DICT_VERSIONS",
)


def repaired_scan(source: str) -> str:
    """The C source of the scan, as Python 3.11 can compile it."""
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


def mend_take(op: Any) -> None:
    """`x[indices]` leaks a reference to its output whenever it reuses it, and so in time the array.

    Dropping the old output first costs nothing: NumPy copies through a temporary one anyway.
    """
    c_code, version = op.c_code, op.c_code_cache_version

    def mended(self: Any, node: Any, name: str, inputs: Any, outputs: Any, sub: Any) -> str:
        return f"Py_CLEAR({outputs[0]});\n" + c_code(self, node, name, inputs, outputs, sub)

    op.c_code, op.c_code_cache_version = mended, lambda self: (*version(self), "mended")


class _NoProperties(tuple):
    """An op's properties are part of its version, and any false part marks it as not to be kept."""

    def __bool__(self) -> bool:
        return True


def _stable_version(op: Any) -> tuple[Any, ...]:
    """Theano takes `hash()` of the op's C source, which differs in every process."""
    parameters = [op.params_type.c_code_cache_version()] if hasattr(op, "params_type") else []
    return zlib.crc32("".join(op.func_codes).encode()), *parameters


def _mark(kind: Any) -> None:
    if vars(kind).get("__props__") == ():
        kind.__props__ = _NoProperties()
    for subclass in kind.__subclasses__():
        _mark(subclass)


def stabilise_cache_keys(ops: Any) -> None:
    """Without this, each process compiles a dozen ops again. `ops` is theano.graph.op."""
    ops.ExternalCOp.c_code_cache_version = _stable_version
    _mark(ops.COp)
