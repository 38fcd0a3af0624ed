"""Gives back what closed sources and methods had used, which would otherwise add up over a day."""

import ctypes
import gc
import platform

_MALLOC_SETTINGS = {-1: 4_000_000, -3: 400_000}  # glibc's M_TRIM_THRESHOLD and M_MMAP_THRESHOLD, in bytes


def prepare_memory() -> None:
    """Call this once, between the imports and the first source."""
    gc.freeze()  # so that a collection is quick
    if platform.libc_ver()[0] == "glibc":
        for setting, size in _MALLOC_SETTINGS.items():
            ctypes.CDLL(None).mallopt(setting, size)
