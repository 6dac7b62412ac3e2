"""Keeping a process's memory flat: settings for glibc's allocator, and a leak in Theano."""

import ctypes
import platform
from typing import Any

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # From malloc.h.


def keep_buffers() -> None:
    """Each batch has another shape. Without this, its buffers are mapped and faulted in afresh."""
    if _GLIBC:
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 256 * 2**20)


def give_back() -> None:
    """Return the holes between live blocks to the system."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def mend_take(op: Any) -> None:
    """`x[indices]` leaks a reference to its output whenever it reuses it, and so in time the array.

    Dropping the old output first costs nothing: NumPy copies through a temporary one anyway.
    """
    c_code, version = op.c_code, op.c_code_cache_version

    def mended(self: Any, node: Any, name: str, inputs: Any, outputs: Any, sub: Any) -> str:
        return f"Py_CLEAR({outputs[0]});\n" + c_code(self, node, name, inputs, outputs, sub)

    op.c_code, op.c_code_cache_version = mended, lambda self: (*version(self), "mended")
