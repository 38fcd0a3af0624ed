"""Nothing marks or numbers a frame, so frames are put together from their messages' injections and times."""

from collections import deque

import numpy as np

from drivers.dialect import Corrupt
from drivers.sciospec.messages import DATA_HEAD, GROUP
from drivers.sciospec.setup import Setup
from drivers.timeline import Measurement

_WRAP = 1 << 32
_LONGEST_GAP_MS = 60_000


class Assembly:
    def __init__(self, setup: Setup, rate: float) -> None:
        self._order = {pair: index for index, pair in enumerate(setup.injections)}
        self._groups, self._full_scale = setup.electrodes // GROUP, 0.999 * int(setup.range_v)
        self._asked_ms = 1000 / rate
        self._periods_ms: deque[int] = deque(maxlen=40)
        self._parts: dict[int, bytes] = {}
        self._injection = self._time_ms = self._sequence = 0
        self._finished_ms: int | None = None

    def restart(self) -> None:
        self._parts, self._finished_ms = {}, None

    def add(self, payload: bytes) -> list[Measurement | Corrupt]:
        """An incomplete frame is dropped, and shows as a step in the sequence."""
        group, plus, minus, row, time_ms = DATA_HEAD.unpack_from(payload)
        injection = self._order.get((plus, minus))
        if injection is None or row > 1 or not 1 <= group <= 8:  # devices count rows from 0 or from 1
            return [Corrupt("a data message names an injection, frequency or group that was not asked for")]
        if group > self._groups:
            return []
        if injection < self._injection or abs(_difference(time_ms, self._time_ms)) > self._asked_ms / 2:
            self._parts = {}
        self._injection, self._time_ms = injection, time_ms
        self._parts[injection * self._groups + group - 1] = payload[DATA_HEAD.size :]
        return [self._finish()] if len(self._parts) == len(self._order) * self._groups else []

    def _finish(self) -> Measurement:
        parts, self._parts = self._parts, {}
        values = np.frombuffer(b"".join(parts[slot] for slot in range(len(parts))), ">f4")
        with np.errstate(invalid="ignore"):
            readings = np.where(np.abs(values) < self._full_scale, values, np.nan).astype("<f4").view("<c8")
        steps = 1
        if self._finished_ms is not None:
            elapsed = _difference(self._time_ms, self._finished_ms)
            if -_LONGEST_GAP_MS < elapsed <= 0:  # an old frame again
                return Measurement(self._sequence, self._time_ms * 1000 % _WRAP, readings)
            if 0 < elapsed < _LONGEST_GAP_MS:
                # The device may be slower than it was asked to be. The shortest periods are those without a loss.
                usual = sorted(self._periods_ms)[1] if len(self._periods_ms) > 8 else 0
                steps = max(1, round(elapsed / (usual if usual > 1.1 * self._asked_ms else self._asked_ms)))
                self._periods_ms.append(elapsed)
        self._sequence, self._finished_ms = (self._sequence + steps) % _WRAP, self._time_ms
        return Measurement(self._sequence, self._time_ms * 1000 % _WRAP, readings)


def _difference(later: int, earlier: int) -> int:
    return (later - earlier + _WRAP // 2) % _WRAP - _WRAP // 2
