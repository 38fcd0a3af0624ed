"""Timing a piece of work."""

import time
from collections.abc import Callable

import numpy as np

from app.tables import Row


def durations(work: Callable[[], object], repeats: int) -> np.ndarray:
    """In ms."""
    marks = [time.perf_counter()]
    for _ in range(repeats):
        work()
        marks.append(time.perf_counter())
    return 1e3 * np.diff(marks)


def timed(what: str, work: Callable[[], object], repeats: int, per: int = 1) -> Row:
    """The first call loads and warms up, and is counted apart."""
    first, *rest = durations(work, repeats + 1)
    return {"what": what, "median, ms": np.median(rest) / per, "slowest": max(rest) / per, "first call": first}
