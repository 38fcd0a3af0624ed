"""Frames that are all at hand, as a source."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from drivers.frames import Auxiliary, Device, Event, Frame, Item, LinkHealth
from drivers.wire.belt import DEFAULT_RATE
from drivers.wiring import Wiring

_SILENCE_S = 1


class ArraySource:
    """`time_s` may be None, for frames with no known rate: electrical ones are then spaced as a belt's."""

    def __init__(
        self,
        kind: str,
        readings: np.ndarray,
        time_s: np.ndarray | None,
        auxiliary: Mapping[str, np.ndarray] | None = None,
        calibrated: bool = True,
        wiring: Wiring | None = None,
    ) -> None:
        if readings.ndim != 2 or not readings.size or readings.dtype.kind not in "iufc":
            raise ValueError(
                f"readings must be numbers of shape (frames, channels), not {readings.dtype} {readings.shape}"
            )
        if readings.shape[1] > 8192:
            raise ValueError(f"{readings.shape[1]} readings a frame are more than the limit of 8192")
        self.count, self._readings = len(readings), readings
        self._auxiliary = {name: per_frame(name, values, self.count) for name, values in (auxiliary or {}).items()}
        times = (
            np.arange(self.count) / (1 if kind == "bench" else DEFAULT_RATE)
            if time_s is None
            else per_frame("time_s", time_s, self.count)
        )
        if not (np.isfinite(times).all() and (np.diff(times) > 0).all()):
            raise ValueError("time_s must be finite, and rise from frame to frame")
        self._times = times - times[0]
        self._silence_s = (
            max(_SILENCE_S, 3 * np.median(np.diff(times))) if self.count > 1 and kind != "bench" else np.inf
        )
        channels = tuple(Auxiliary(name=name) for name in self._auxiliary)
        self.device = Device.model_validate(
            {
                "kind": kind,
                "readings": readings.shape[1],
                "auxiliary": channels,
                "calibrated": calibrated,
                "wiring": wiring,
            }
        )
        self.setup: dict[str, Any] = {"timed": time_s is not None}
        self.health, self.duration_s = LinkHealth(), float(self._times[-1])
        self.events: list[Event] = []
        self._next = 0

    def read(self, frames: int = 256) -> list[Item] | None:
        start, self._next = self._next, min(self._next + frames, self.count)
        with np.errstate(over="ignore"):
            block = self._readings[start : self._next].astype(np.complex64)
        items: list[Item] = []
        for index, readings in enumerate(block, start):
            time_s = float(self._times[index])
            if index and time_s - self._times[index - 1] > self._silence_s:
                silence = float(self._times[index - 1] + self._silence_s)
                items += [Event(silence, "silence", {"cause": "a gap in the file"}), Event(time_s, "resumed")]
            auxiliary = {name: float(values[index]) for name, values in self._auxiliary.items()}
            items.append(Frame(time_s, readings, auxiliary, index))
        self.health.frames += len(block)
        return items or None

    def seek(self, time_s: float) -> None:
        self._next = int(np.searchsorted(self._times, time_s))

    def overview(self) -> np.ndarray:
        every = slice(None, None, 1 + self.count // 20_000)
        magnitudes = np.abs(
            np.nan_to_num(self._readings[every, :: 1 + self.device.readings // 100], posinf=0, neginf=0)
        )
        return np.c_[self._times[every], magnitudes.mean(axis=1)]

    def close(self) -> None:
        pass


def per_frame(name: str, values: np.ndarray, count: int) -> np.ndarray:
    if values.dtype.kind not in "iuf" or values.size not in (1, count) or np.squeeze(values).ndim > 1:
        raise ValueError(
            f"{name} must hold one real number for each of the {count} frames, not {values.dtype} {values.shape}"
        )
    return np.broadcast_to(values.ravel(), count).astype(float)
