"""Plays a file at the pace of its own clock, with pause, step and seek."""

import time
from collections import deque

import numpy as np

from app.alarms.engine import Alarm, logged_alarms
from drivers.files import FileSource, frames_at
from drivers.frames import Event, Frame, Item

SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16)
_RUN_UP_S, _RUN_UP_STEP_S = (12, 0.1)  # thinned frames before a jump's target, for the waveform and the findings


class Player:
    """The controls may be used from any thread; `read` carries them out."""

    def __init__(self, file: FileSource) -> None:
        self.file, self.device, self.health, self.setup = file, file.device, file.health, file.setup
        self.playing, self.speed, self.position_s = True, 1.0, 0.0
        self.overview = file.overview()
        self.logged: list[Alarm] | None = logged_alarms(file.events) if "limits" in file.setup else None
        self._ahead: deque[Item] = deque()
        self._target: float | None = None
        self._steps, self._clock = 0, 0.0
        self._shown_s = 0.0

    def seek(self, time_s: float) -> None:
        self._target = min(max(0, time_s), self.file.duration_s)

    def step(self, frames: int) -> None:
        self.playing = False
        if frames > 0:
            self._steps += frames
        else:
            self.seek(self._shown_s + (frames - 0.5) * self.file.duration_s / max(1, self.file.count - 1))

    def now(self) -> float:
        return self.position_s

    def alarms_then(self) -> list[Alarm]:
        """The logged alarms that were active at this point."""
        return [
            Alarm(alarm.name, alarm.start_s, None, alarm.electrodes, acknowledged=True)
            for alarm in self.logged or []
            if alarm.start_s <= self.position_s and (alarm.end_s is None or self.position_s < alarm.end_s)
        ]

    def read(self) -> list[Item]:
        time.sleep(0.004)
        elapsed = min(0.1, time.monotonic() - self._clock)
        self._clock = time.monotonic()
        items: list[Item] = []
        if (target := self._target) is not None:
            self._target, self._steps = None, 1
            items = self._jump(target)
        elif self.playing:
            self.position_s += elapsed * self.speed
        while self._ahead or self._refill():
            if self._ahead[0].time_s > self.position_s and not self._steps:
                return items
            items.append(item := self._ahead.popleft())
            if isinstance(item, Frame):
                self._steps, self._shown_s = max(0, self._steps - 1), item.time_s
                self.position_s = max(self.position_s, item.time_s)
        self.playing, self._steps = False, 0
        self.position_s = min(
            self.position_s, max([self.file.duration_s, *(event.time_s for event in self.file.events[-3:])])
        )
        return items

    def close(self) -> None:
        self.file.close()

    def _refill(self) -> bool:
        self._ahead.extend(self.file.read(16) or [])
        return bool(self._ahead)

    def _jump(self, target: float) -> list[Item]:
        changes = [event.detail for event in self.file.events if event.kind == "limits" and event.time_s <= target]
        run_up = np.arange(max(0, target - _RUN_UP_S), target, _RUN_UP_STEP_S)
        frames = [frame for frame in frames_at(self.file, run_up) if frame.time_s < target]
        self.file.seek(target)
        self._ahead.clear()
        self.position_s = target
        return [Event(target, "seek", {"limits": [self.setup.get("limits", {}), *changes][-1]}), *frames]
