"""Turns verdicts on conditions into alarms: delays, latching, acknowledgement and the audio pause."""

import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from app.alarms.conditions import TECHNICAL, Condition, Priority, Verdict
from app.alarms.rules import PHYSIOLOGICAL
from drivers.frames import Event

AUDIO_PAUSE_S = 120
CONDITIONS = PHYSIOLOGICAL | TECHNICAL


@dataclass
class Alarm:
    name: str
    start_s: float
    end_s: float | None = None
    electrodes: tuple[int, ...] = ()
    acknowledged: bool = False

    @property
    def condition(self) -> Condition:
        return CONDITIONS[self.name]

    @property
    def text(self) -> str:
        if not self.electrodes:
            return self.condition.text
        numbers = ", ".join(str(electrode + 1) for electrode in self.electrodes[:6]) + (
            "…" if len(self.electrodes) > 6 else ""
        )
        return f"Electrode{('s' if len(self.electrodes) > 1 else '')} {numbers} off"

    def as_json(self) -> dict[str, Any]:
        entry = {
            "condition": self.name,
            "kind": self.condition.kind,
            "priority": self.condition.priority.name.lower(),
            "start_s": round(self.start_s, 3),
            "end_s": self.end_s and round(self.end_s, 3),
        }
        return entry | {"electrodes": list(self.electrodes)} if self.electrodes else entry


def logged_alarms(events: Iterable[Event]) -> list[Alarm]:
    """The alarms of a recording's log, where an alarm's end repeats its entry."""
    entries = {
        (each.detail["condition"], each.detail["start_s"]): each.detail for each in events if each.kind == "alarm"
    }
    return [Alarm(*key, entry["end_s"], tuple(entry.get("electrodes", ()))) for key, entry in entries.items()]


class AlarmEngine:
    def __init__(self, log: Callable[[Event], None]) -> None:
        self.now = 0.0
        self.history: list[Alarm] = []
        self.active: dict[str, Alarm] = {}
        self.forced: set[str] = set()  # conditions that hold whatever the verdicts say
        self._log, self._lock = log, threading.RLock()
        self._latched: dict[str, Alarm] = {}
        self._changing: dict[str, tuple[Verdict, float]] = {}  # to what, and since when
        self._paused_until = 0.0

    def update(self, time_s: float, verdicts: Mapping[str, Verdict], at_once: bool = False) -> None:
        with self._lock:
            self.now = max(self.now, time_s)
            for name, verdict in verdicts.items():
                alarm, verdict = self.active.get(name), name in self.forced or verdict
                if verdict is None or (verdict or False) == ((alarm.electrodes or True) if alarm else False):
                    self._changing.pop(name, None)
                    continue
                wanted, since = self._changing.get(name, (verdict, self.now))
                since = since if bool(wanted) == bool(verdict) else self.now
                self._changing[name] = verdict, since
                if at_once or self.now - since >= (CONDITIONS[name].onset_s if verdict else CONDITIONS[name].clear_s):
                    self._change(name, verdict)

    def acknowledge(self) -> None:
        """Active alarms stay on the screen, steady and silent; those that have ended go."""
        with self._lock:
            self._latched.clear()
            for alarm in self.active.values():
                alarm.acknowledged = True

    def pause_audio(self, seconds: float = AUDIO_PAUSE_S) -> None:
        self._paused_until = self.now + seconds

    @property
    def pause_left_s(self) -> float:
        return max(0, self._paused_until - self.now)

    def shown(self) -> list[Alarm]:
        with self._lock:
            return [replace(alarm) for alarm in (self._latched | self.active).values()]

    def audible(self) -> Priority | None:
        sounding = [alarm.condition.priority for alarm in self.shown() if not alarm.acknowledged]
        return None if self.pause_left_s else max(sounding, default=None)

    def _change(self, name: str, verdict: Verdict) -> None:
        del self._changing[name]
        if ended := self.active.pop(name, None):
            ended.end_s = self.now
            if ended.condition.latching and not ended.acknowledged:
                self._latched[name] = ended
            self._log(Event(self.now, "alarm", ended.as_json()))
        if verdict:
            self.active[name] = alarm = Alarm(name, self.now, electrodes=verdict if isinstance(verdict, tuple) else ())
            self.history.append(alarm)
            self._latched.pop(name, None)
            self._paused_until = 0  # a new alarm breaks through
            self._log(Event(self.now, "alarm", alarm.as_json()))
