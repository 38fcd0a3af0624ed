"""A running monitor: its acquisition thread hands each frame to the recorder and the reconstruction thread."""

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
from app.pipeline.reconstruction import Reconstruction
from app.pipeline.recorder import Recorder, default_path
from app.pipeline.sources import Connection
from drivers.frames import Event, Frame, Item
from drivers.recording.writer import OVERVIEW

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
        self.connection, self.source = connection, connection.source
        self._plan, self._on_event = plan, on_event
        self.over = False  # the planned seconds have passed
        self.log: deque[Event] = deque(maxlen=2000)
        self.tap: Callable[[Frame], None] | None = None  # gets each raw frame
        self.recorder: Recorder | None = None
        self._stopping = threading.Event()
        self._posted: deque[tuple[str, dict[str, Any]]] = deque()
        self._now = 0.0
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
        self.reconstruction = Reconstruction(self.analysis, connection.live)
        self._thread = threading.Thread(target=self._acquire, name="acquisition", daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive() or self.reconstruction.thread.is_alive()

    def post(self, kind: str, **detail: Any) -> None:
        """Put a user's action into the stream, where it is recorded and takes effect in order."""
        self._posted.append((kind, detail))

    def doubt(self) -> str:
        """Why the picture must not be believed; empty if it may be."""
        latest, problem = self.analysis.watcher.latest, self.source.health.problem
        doubt = latest.doubt if latest else "Waiting for the first frame"
        if "no_signal" in self.analysis.alarms.active:
            doubt = f"No signal: {problem}" if problem else doubt or "No new frames are coming"
        return self.reconstruction.fault or doubt

    def close(self) -> None:
        self._stopping.set()
        for thread in self._thread, self.reconstruction.thread:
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
                self.reconstruction.submit(items, self._now)
                while not live and self.reconstruction.busy and not self._stopping.wait(0.002):
                    pass
                if seconds < math.inf and live and not health.frames and time.monotonic() - started > _FIRST_FRAME_S:
                    self.reconstruction.fail(f"No frame came: {health.problem or 'the device made none'}")
                    self.over = True
        except Exception as error:
            logger.exception("The acquisition thread failed")
            self.reconstruction.fail(f"The acquisition thread failed: {error}")
        finally:
            self.reconstruction.finish()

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

    def _log(self, event: Event) -> None:
        if self.recorder:
            self.recorder.add([event])
        self._note(event)

    def _note(self, event: Event) -> None:
        if event.kind != OVERVIEW:
            self.log.append(event)
        if self._on_event:
            self._on_event(event)


def _is_result(item: Item) -> bool:
    """An old recording's alarms are not copied into a new one, which logs its own."""
    return isinstance(item, Event) and item.kind in ("alarm", "damaged", "seek")
