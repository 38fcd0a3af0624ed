"""The window, in processes of its own: its start, its stream, its pauses and its memory."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from types import ModuleType
from typing import Any

import numpy as np

from app.benchmark.stock import RATE, Stock
from app.pipeline.launch import Launch
from app.pipeline.session import Plan
from app.pipeline.sources import Connection
from app.tables import Row
from app.window import check_qt, has_display
from drivers.dialect import Request
from drivers.files.arrays import ArraySource
from drivers.frames import Frame, Item

_SECONDS = 30
_MEMORY_RATE = 5  # frames/s; what is remembered does not depend on it


def measure(stock: Stock) -> dict[str, list[Row]]:
    stopwatch, starts = _stopwatch(), []
    for _ in range(3):
        started = time.time()
        starts.append(_apart(stopwatch.first_image, Launch("sim:belt")) - started)
    with stock.belt() as url:
        launch = Launch(url, Request(RATE), plan=Plan(stock.folder / "window.ring"))
        stream = _apart(stopwatch.streaming, launch, _SECONDS)
        pauses = _apart(stopwatch.actions, replace(launch, plan=Plan()), stock.recording)
    where = f" ({os.environ['QT_QPA_PLATFORM']})" if "QT_QPA_PLATFORM" in os.environ else ""
    return {
        f"Window{where}, on the built-in belt": [{"from the start to the first image, s": np.median(starts)}],
        f"Window{where}, recording at {RATE} frames/s for {_SECONDS} s": [stream],
        f"Window{where}, in use": pauses,
    }


def measure_memory(stock: Stock) -> dict[str, list[Row]]:
    connect = partial(_endless, stock.readings[:: RATE // _MEMORY_RATE])
    return {"Memory with the window open": _apart(_stopwatch().memory, connect, stock.hours)}


def _stopwatch() -> ModuleType:
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    check_qt()
    from app.window import stopwatch

    return stopwatch


def _apart(work: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


class _Loop(ArraySource):
    """Its frames again and again, while time goes on."""

    def read(self, frames: int = 64) -> list[Item]:
        numbers = range(self._next, self._next + frames)
        self._next += frames
        return [Frame(number / _MEMORY_RATE, self._readings[number % self.count]) for number in numbers]


def _endless(readings: np.ndarray) -> Connection:
    return Connection("benchmark", _Loop("belt", readings, None))
