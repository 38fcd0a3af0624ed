"""Gives back what closed sources and methods had used, which would otherwise add up over a day."""

import ctypes
import gc
import platform

from PyQt6.QtCore import QObject, QTimer

_MALLOC_SETTINGS = {-1: 4_000_000, -3: 400_000}  # glibc's M_TRIM_THRESHOLD and M_MMAP_THRESHOLD, in bytes


def prepare_memory() -> None:
    """Call this once, between the imports and the first source."""
    gc.freeze()  # so that a sweep is quick
    if platform.libc_ver()[0] == "glibc":
        for setting, size in _MALLOC_SETTINGS.items():
            ctypes.CDLL(None).mallopt(setting, size)


def sweeper(parent: QObject) -> QTimer:
    """Start it as a source closes. Python collects by the number of objects, and a network is few but large."""
    timer = QTimer(parent)
    timer.setSingleShot(True)
    timer.setInterval(1000)
    timer.timeout.connect(gc.collect)
    return timer
