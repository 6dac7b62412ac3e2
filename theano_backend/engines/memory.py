"""Keeping a process's memory flat, through settings of glibc's allocator."""

import ctypes
import platform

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
