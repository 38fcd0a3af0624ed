"""A running monitor: an acquisition thread, a reconstruction thread, and a watchdog over both."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from app.instruments import instrument_for
from app.instruments.interface import Log, Options
from app.pipeline.analysis import Analysis
from app.pipeline.recorder import Recorder, default_path
from app.pipeline.sources import Connection
from drivers.frames import Event, Frame, Item
from drivers.recording.writer import OVERVIEW

_STALL_S = 1.2
_LARGEST_BACKLOG = 512  # frames; beyond this the oldest are skipped, so that alarms stay current
_CLOCK_S = 0.25
_FIRST_FRAME_S = 15

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    record: Path | None = None
    record_hardware: bool = True  # into the user's data folder, where no file is named
    seconds: float = math.inf
    limits: dict[str, Any] = field(default_factory=dict)
    remembered: dict[str, Any] = field(default_factory=dict)  # the window's limits, for a live source


class Session:
    def __init__(self, connection: Connection, options: Options, plan: Plan, on_event: Log | None = None) -> None:
        """Takes the connection over, and closes it even if this fails."""
        self.connection, self.source, self._plan, self._on_event = (connection, connection.source, plan, on_event)
        self.skipped, self.fault = 0, ""
        self.over = False  # the planned seconds have passed
        self.log: deque[Event] = deque(maxlen=2000)
        self.tap: Callable[[Frame], None] | None = None  # gets each raw frame
        self.recorder: Recorder | None = None
        self._stopping, self._arrived = threading.Event(), threading.Event()
        self._posted: deque[tuple[str, dict[str, Any]]] = deque()
        self._backlog: deque[Item] = deque()
        self._now, self._progressed = 0.0, time.monotonic()
        try:
            self.instrument = instrument_for(self.source, options)
            if connection.live:
                self.analysis = Analysis(self.instrument, {"limits": plan.remembered | plan.limits}, {}, self._log)
            else:
                self.analysis = Analysis(self.instrument, self.source.setup, plan.limits, self._log)
            self._start_recorder()
        except BaseException:
            connection.close()
            raise
        self._threads = [
            threading.Thread(target=self._guard, args=[work], name=name, daemon=True)
            for name, work in (("acquisition", self._acquire), ("reconstruction", self._reconstruct))
        ]
        for thread in self._threads:
            thread.start()

    @property
    def running(self) -> bool:
        return any(thread.is_alive() for thread in self._threads)

    def post(self, kind: str, **detail: Any) -> None:
        """Put a user's action into the stream, where it is recorded and takes effect in order."""
        self._posted.append((kind, detail))

    def doubt(self) -> str:
        """Why the picture must not be believed; empty if it may be."""
        latest, silent = self.analysis.watcher.latest, "no_signal" in self.analysis.alarms.active
        if self.fault or (latest and latest.doubt and not self.source.health.problem):
            return self.fault or (latest.doubt if latest else "")
        if silent:
            return f"No signal: {self.source.health.problem or 'no new frames are coming'}"
        return "" if latest else "Waiting for the first frame"

    def fail(self, cause: str) -> None:
        """Monitoring has broken down: say so with the highest technical alarm, from whichever thread."""
        self.fault = cause
        self.analysis.alarms.forced.add("no_signal")
        self.analysis.alarms.update(self._now, {"no_signal": True})

    def close(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join(5)
        if self.recorder:
            self.recorder.close()
        self.connection.close()

    def record(self, path: Path | None = None) -> Path:
        """Start recording, unless a recording is going well already."""
        if self.recorder and not self.recorder.failure:
            return self.recorder.path
        limits = self.analysis.limits.model_dump()
        setup = self.source.setup | self.instrument.setup() | {"limits": limits, "ringscope": version("ringscope")}
        recorder = Recorder(path or default_path(), self.source.device, setup, self._report)
        recorder.add(Event(self._now, "alarm", alarm.as_json()) for alarm in list(self.analysis.alarms.active.values()))
        failed, self.recorder = self.recorder, recorder
        if failed:
            failed.close()
        if "recording_failed" in self.analysis.alarms.active:
            self._report("recording_failed", False)
        return recorder.path

    def _start_recorder(self) -> None:
        if self._plan.record:
            self.record(self._plan.record)
        elif self._plan.record_hardware and self.connection.live and not self.source.device.simulated:
            try:
                self.record()
            except (OSError, ValueError) as error:  # no reason to leave a patient unmonitored
                logger.warning("Cannot record: %s", error)
                self._report("recording_failed", True)

    def _report(self, condition: str, holds: bool) -> None:
        self.post("condition", **{condition: holds})

    def _guard(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            logger.exception("The %s thread failed", threading.current_thread().name)
            self.fail(f"The {threading.current_thread().name} thread failed: {error}")

    def _acquire(self) -> None:
        live, seconds, health = self.connection.live, self._plan.seconds, self.source.health
        started, ticked_s = time.monotonic(), 0.0
        try:
            while not self._stopping.is_set() and not self.over and (items := self.source.read()) is not None:
                newest_s = max((item.time_s for item in items if isinstance(item, Frame)), default=0)
                self._now = max(self.connection.now(), newest_s or self._now)
                self.over = newest_s >= seconds or self._now >= seconds + 1
                items = [item for item in items if item.time_s < seconds] + self._actions()
                self._pass_on(items, wait=not live)
                if live and not newest_s and self._now - ticked_s > _CLOCK_S and health.problem:
                    ticked_s = self._now  # the audio pause runs on through a silence
                    items.append(Event(self._now, "clock"))
                self._hand_over(items, wait=not live)
                if seconds < math.inf and live and not health.frames and time.monotonic() - started > _FIRST_FRAME_S:
                    self.fail(f"No frame came: {health.problem or 'the device made none'}")
                    self.over = True
        finally:
            self._stopping.set()

    def _pass_on(self, items: list[Item], wait: bool) -> None:
        if self.recorder:
            self.recorder.add((item for item in items if not _is_result(item)), wait)
        for item in items:
            if isinstance(item, Frame):
                if tap := self.tap:
                    tap(item)
            elif not _is_result(item) and item.kind != "condition":
                self._note(item)

    def _actions(self) -> list[Item]:
        return [Event(self._now, *self._posted.popleft()) for _ in range(len(self._posted))]

    def _hand_over(self, items: list[Item], wait: bool) -> None:
        alive = self._threads[1].is_alive() or not self._threads[1].ident
        while (
            wait
            and alive
            and len(self._backlog) > _LARGEST_BACKLOG / 4
            and not self._stopping.is_set()
            and not self.fault
        ):
            time.sleep(0.002)
        if not self._backlog:
            self._progressed = time.monotonic()
        elif not wait and not self.fault and time.monotonic() - self._progressed > _STALL_S:
            self.fail(_STALLED)
        if not alive or len(self._backlog) > _LARGEST_BACKLOG:
            self.skipped += sum(isinstance(item, Frame) for item in items)
            items = [item for item in items if isinstance(item, Event)]
        if not alive:  # the alarm must still answer to the user
            self.analysis.feed([item for item in items if isinstance(item, Event) and item.kind in _ALARM_ACTIONS])
            self.analysis.alarms.update(self._now, {})
        elif items:
            self._backlog.extend(items)
            self._arrived.set()

    def _reconstruct(self) -> None:
        while not self._stopping.is_set() or self._backlog or self._threads[0].is_alive():
            self._arrived.wait(0 if self._backlog else 0.05)
            self._arrived.clear()
            self._progressed = time.monotonic()
            self.analysis.feed([self._backlog.popleft() for _ in range(min(len(self._backlog), 128))])
            if self.fault == _STALLED:
                self.fault = ""
                self.analysis.alarms.forced.clear()

    def _log(self, event: Event) -> None:
        if self.recorder:
            self.recorder.add([event])
        self._note(event)

    def _note(self, event: Event) -> None:
        if event.kind != OVERVIEW:
            self.log.append(event)
        if self._on_event:
            self._on_event(event)


_STALLED = "Reconstruction has stalled"
_ALARM_ACTIONS = {"acknowledge", "pause_audio", "condition"}


def _is_result(item: Item) -> bool:
    """An old recording's alarms are not copied into a new one, which logs its own."""
    return isinstance(item, Event) and item.kind in ("alarm", "damaged", "seek")
