"""The reconstruction thread, and the watchdog that raises an alarm if it stalls or dies."""

import logging
import threading
import time
from collections import deque

from app.pipeline.analysis import Analysis
from drivers.frames import Event, Frame, Item

_STALL_S = 1.2
_STALLED = "Reconstruction has stalled"
_CHUNK = 128
_LARGEST_BACKLOG = 512
_ALARM_ACTIONS = {"acknowledge", "pause_audio", "condition"}

logger = logging.getLogger(__name__)


class Reconstruction:
    def __init__(self, analysis: Analysis, live: bool) -> None:
        """A `live` stream cannot wait, so when this falls behind it skips frames to keep the alarms current."""
        self.analysis, self._live = analysis, live
        self.skipped, self.fault = 0, ""
        self._backlog: deque[Item] = deque()
        self._arrived, self._ending = threading.Event(), threading.Event()
        self._now, self._progressed = 0.0, time.monotonic()
        self.thread = threading.Thread(target=self._run, name="reconstruction", daemon=True)
        self.thread.start()

    @property
    def busy(self) -> bool:
        return len(self._backlog) > _CHUNK and not self.fault

    def submit(self, items: list[Item], now: float) -> None:
        """Call often, with or without items: this is also the watchdog."""
        self._now = now
        if not self._backlog:
            self._progressed = time.monotonic()
        elif self._live and not self.fault and time.monotonic() - self._progressed > _STALL_S:
            self.fail(_STALLED)
        if not self.thread.is_alive():  # its alarm must still answer to the user
            self.analysis.feed([event for event in self._skip(items) if event.kind in _ALARM_ACTIONS])
            self.analysis.alarms.update(now, {})
        elif items:
            self._backlog.extend(self._skip(items) if len(self._backlog) > 2 * _LARGEST_BACKLOG else items)
            self._arrived.set()

    def fail(self, cause: str) -> None:
        """Monitoring has broken down: say so with the highest technical alarm, from whichever thread."""
        self.fault = cause
        self.analysis.alarms.forced.add("no_signal")
        self.analysis.alarms.update(self._now, {"no_signal": True})

    def finish(self) -> None:
        """The thread ends once it has worked off its backlog."""
        self._ending.set()

    def _skip(self, items: list[Item]) -> list[Event]:
        self.skipped += sum(isinstance(item, Frame) for item in items)
        return [item for item in items if isinstance(item, Event)]

    def _take(self, count: int) -> list[Item]:
        return [self._backlog.popleft() for _ in range(min(len(self._backlog), count))]

    def _run(self) -> None:
        try:
            while not self._ending.is_set() or self._backlog:
                self._arrived.wait(0 if self._backlog else 0.05)
                self._arrived.clear()
                self._progressed = time.monotonic()
                overdue = self._take(len(self._backlog) - _LARGEST_BACKLOG) if self._live else []
                self.analysis.feed([*self._skip(overdue), *self._take(_CHUNK)])
                if self.fault == _STALLED:
                    self.fault = ""
                    self.analysis.alarms.forced.clear()
        except Exception as error:
            logger.exception("The reconstruction thread failed")
            self.fail(f"The reconstruction thread failed: {error}")
