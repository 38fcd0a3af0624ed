"""Turns a device's wrapping counters into a time that always rises, and accounts for every frame."""

import time
from dataclasses import dataclass, field

import numpy as np

from drivers.frames import Event, Frame, Item, LinkHealth

_WRAP = 1 << 32
_LEAP_S = 2  # a device clock that gains this much on ours has jumped


@dataclass(frozen=True, slots=True)
class Measurement:
    """A frame as it came off the wire."""

    sequence: int
    device_time_us: int
    readings: np.ndarray
    auxiliary: dict[str, float] = field(default_factory=dict)


class Timeline:
    def __init__(self, health: LinkHealth) -> None:
        self._health = health
        self._last: Frame | None = None
        self._arrival = 0.0
        self.interrupted = False  # after a silence, the device may have restarted

    def now(self) -> float:
        return self._last.time_s + time.monotonic() - self._arrival if self._last else 0

    def place(self, measurement: Measurement) -> list[Item]:
        """The frame, after an event for any break before it; nothing if it is a repeat."""
        time_s, events = 0.0, []
        if last := self._last:
            steps = (measurement.sequence - last.sequence) % _WRAP
            backwards = not 0 < steps < _WRAP // 2
            if backwards and not self.interrupted:
                self._health.repeated += 1
                return []
            waited = time.monotonic() - self._arrival
            elapsed = (measurement.device_time_us - last.device_time_us) % _WRAP / 1e6
            if backwards or not 0 < elapsed < waited + _LEAP_S * steps:
                elapsed = max(waited, 1e-4)
                events.append(Event(last.time_s, "restart"))
            if not backwards and steps > 1:
                self._health.lost += steps - 1
                events.append(Event(last.time_s, "gap", {"frames": steps - 1, "seconds": elapsed}))
            time_s = last.time_s + (max(elapsed, waited) if self.interrupted else elapsed)
        self._last = Frame(
            round(time_s, 6),
            measurement.readings,
            measurement.auxiliary,
            measurement.sequence,
            measurement.device_time_us,
            time.time(),
        )
        self._arrival, self.interrupted = time.monotonic(), False
        self._health.frames += 1
        return [*events, self._last]
