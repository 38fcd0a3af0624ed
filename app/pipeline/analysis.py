"""Frames and events in; measures and alarms out. It has no threads, no Qt and no clock but the frames'."""

from dataclasses import replace
from itertools import groupby
from typing import Any, cast

from app.alarms.engine import AlarmEngine
from app.alarms.limits import Limits
from app.instruments.interface import Instrument, Log
from drivers.frames import Event, Frame, Item

BATCH = 64
_TIMED_CONDITIONS = {"apnoea", "rate_low", "rate_high"}


class Analysis:
    def __init__(
        self, instrument: Instrument, setup: dict[str, Any], overrides: dict[str, Any], log: Log = lambda event: None
    ) -> None:
        """`overrides` are limits that win over those in `setup` and in the stream."""
        self.instrument, self._setup, self._overrides, self._log = instrument, setup, overrides, log
        self._restart(setup.get("limits", {}))

    def feed(self, items: list[Item]) -> None:
        for kind, run in groupby(items, type):
            if kind is Event:
                for event in run:
                    self._notice(cast(Event, event))
                continue
            frames = cast(list[Frame], list(run))
            for start in range(0, len(frames), BATCH):
                self.watcher.watch(frames[start : start + BATCH])
            self.frames += len(frames)
            self._last_s = frames[-1].time_s

    def summary(self) -> dict[str, Any]:
        """As `ringscope analyse --json` prints it."""
        duration = self._last_s * self.frames / (self.frames - 1) if self.frames > 1 else 0
        summary = {
            "frames": self.frames,
            "duration_s": round(duration, 3),
            "breaths": None,
            "rate_per_min": None,
            "left_share": None,
        }
        summary |= self.watcher.summary()
        alarms = self.alarms.history
        if not self._setup.get("timed", True):
            summary |= {"duration_s": None, "rate_per_min": None}
            alarms = [alarm for alarm in alarms if alarm.name not in _TIMED_CONDITIONS]
        return summary | {"alarms": [alarm.as_json() for alarm in alarms]}

    def _restart(self, limits: dict[str, Any]) -> None:
        self.alarms = AlarmEngine(self._log)
        self.watcher = self.instrument.watcher(self.alarms, self._log)
        self.frames, self._last_s = 0, 0.0
        self.marks: list[Event] = []
        self._set_limits(limits)

    def _set_limits(self, limits: dict[str, Any]) -> None:
        self.limits = Limits().changed(limits | self._overrides)
        self.watcher.set_limits(self.limits)

    def _notice(self, event: Event) -> None:
        match event.kind:
            case "seek":
                self._restart(event.detail["limits"])
            case "silence" | "resumed":
                self.alarms.update(event.time_s, {"no_signal": event.kind == "silence"})
            case "condition":
                self.alarms.update(event.time_s, event.detail)
            case "clock":
                self.alarms.update(event.time_s, {})
            case "limits":
                self._set_limits(event.detail)
            case "acknowledge":
                self.alarms.acknowledge()
            case "pause_audio":
                self.alarms.pause_audio(event.detail["seconds"])
            case "mark" | "peep_step" | "reference":
                self.marks.append(event)
            case "note" if self.marks:  # it belongs to the mark before it
                self.marks[-1] = replace(self.marks[-1], detail=event.detail)
        self.watcher.notice(event)
