"""Saves a stream in a thread of its own, so that a slow or failing disk never holds up monitoring."""

import logging
import shutil
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from drivers.frames import Device, Event, Frame, Item
from drivers.recording.writer import RecordingWriter

RESERVE_BYTES = 1 << 30  # left free; on a small disk, a twentieth of it
_COMMIT_S = 0.05
_LARGEST_BACKLOG = 6000  # items
_WARNING_S = 3600

logger = logging.getLogger(__name__)


def default_path() -> Path:
    folder = user_data_path("ringscope", appauthor=False) / "recordings"
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder / f"{datetime.now():%Y-%m-%d_%H-%M-%S.%f}.ring"


class Recorder:
    def __init__(self, path: Path, device: Device, setup: dict[str, Any], report: Callable[[str, bool], None]) -> None:
        """`report` is told when an alarm condition begins or ends."""
        self.path, self.failure = path, ""
        self._origin_s: float | None = None
        self.seconds_left: float | None = None
        self._writer = RecordingWriter(path, device, setup)
        self._report = report
        self._backlog: deque[Item] = deque()
        self._closing, self._low = threading.Event(), False
        self._opened, self._identity = time.monotonic(), path.stat().st_ino
        self._thread = threading.Thread(target=self._run, name="recorder")
        self._thread.start()

    def add(self, items: Iterable[Item], wait: bool = False) -> None:
        while wait and len(self._backlog) > _LARGEST_BACKLOG / 2 and not self.failure:
            time.sleep(0.01)
        if len(self._backlog) > _LARGEST_BACKLOG:
            self._fail("the disk cannot keep up")
        if not self.failure:
            self._backlog.extend(items)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            while True:
                last = self._closing.wait(_COMMIT_S) or self.failure
                self._check_disk()
                self._writer.write(self._take(bool(last)))
                if last:
                    break
        except Exception as error:
            logger.exception("Recording failed")
            self._fail(str(error))
        finally:
            self._backlog.clear()
            self._writer.close()

    def _take(self, last: bool) -> list[Item]:
        """The backlog, timed from the recording's own first frame, which may come in mid-stream."""
        if self._origin_s is None:
            self._origin_s = next(
                (item.time_s for item in self._backlog.copy() if isinstance(item, Frame)), 0 if last else None
            )
        if (origin := self._origin_s) is None:
            return []
        items = [self._backlog.popleft() for _ in range(len(self._backlog))]
        return [_shifted(item, origin) for item in items] if origin else items

    def _check_disk(self) -> None:
        if not self.path.exists() or (file := self.path.stat()).st_ino != self._identity:
            raise OSError("the file or its folder has gone")
        disk = shutil.disk_usage(self.path.parent)
        room = disk.free - min(RESERVE_BYTES, disk.total / 20)
        if room <= 0:
            raise OSError("the disk is nearly full")
        if (elapsed := time.monotonic() - self._opened) > 3:
            self.seconds_left = room / file.st_size * elapsed
            if self._low != (low := self.seconds_left < _WARNING_S * (1.2 if self._low else 1)):
                self._low = low
                self._report("recording_space_low", low)

    def _fail(self, cause: str) -> None:
        if not self.failure:
            self.failure = cause
            self._report("recording_space_low", False)
            self._report("recording_failed", True)


def _shifted(item: Item, origin_s: float) -> Item:
    def earlier(time_s: float | None) -> Any:
        return time_s and max(0, round(time_s - origin_s, 6))

    if isinstance(item, Event) and item.kind == "alarm":
        item = replace(item, detail=item.detail | {key: earlier(item.detail[key]) for key in ("start_s", "end_s")})
    return replace(item, time_s=earlier(item.time_s))
