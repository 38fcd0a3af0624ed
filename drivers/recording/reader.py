"""Reads a recording in pieces, skipping and reporting whatever is damaged."""

import json
import os
import sqlite3
from bisect import bisect_left
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from drivers.frames import Device, Event, Frame, Item, LinkHealth
from drivers.recording.layout import APPLICATION_ID, VERSION, from_row

SQLITE_MAGIC = b"SQLite format 3\0"


class Recording:
    def __init__(self, path: Path) -> None:
        _check_header(path)
        self.path, self.health = path, LinkHealth()
        try:
            self._database = _connect(path)
            meta = self._database.execute("SELECT key, value FROM meta")
            self.setup: dict[str, Any] = {key: json.loads(value) for key, value in meta}
            self.device = Device.model_validate(self.setup.pop("device"))
            rows = self._database.execute("SELECT after_frame, time_s, kind, detail FROM events ORDER BY id").fetchall()
            self._after = [row[0] for row in rows]
            self.events = [Event(time_s, kind, json.loads(detail)) for _, time_s, kind, detail in rows]
            self.count = self._last_id()
        except (sqlite3.Error, ValueError, KeyError) as error:
            raise ValueError(f"{path} is cut short or damaged beyond reading ({type(error).__name__})") from error
        self._names = [channel.name for channel in self.device.auxiliary]
        self._next, self._next_event = 1, 0
        self.duration_s = self._time_of(self.count)

    def read(self, frames: int = 256) -> list[Item] | None:
        if self._next > self.count and self._next_event == len(self.events):
            return None
        items: list[Item] = []
        stop = min(self._next + frames, self.count + 1)
        found = self._frames(self._next, stop)
        for number in range(self._next, stop):
            items += self._events_before(number)
            frame = found.get(number)
            self.health.frames += frame is not None
            self.health.corrupt += frame is None
            items.append(frame or Event(0, "damaged", {"frame": number}))
        self._next = stop
        return items or self._events_before(2**63)

    def seek(self, time_s: float) -> None:
        """Go on from the first frame at or after this time."""
        self._next = 1 + bisect_left(range(1, self.count + 1), time_s, key=self._time_of)
        self._next_event = bisect_left(self._after, self._next - 1) if time_s > 0 else 0

    def overview(self) -> np.ndarray:
        """(n, 2): time and value of the waveform that was on the screen."""
        with suppress(sqlite3.DatabaseError):
            return np.array(self._database.execute("SELECT * FROM overview").fetchall(), float).reshape(-1, 2)
        return np.empty((0, 2))

    def close(self) -> None:
        self._database.close()

    def _events_before(self, number: int) -> list[Item]:
        first = self._next_event
        self._next_event = max(self._next_event, bisect_left(self._after, number))
        return [*self.events[first : self._next_event]]

    def _frames(self, start: int, stop: int) -> dict[int, Frame | None]:
        try:
            rows = self._database.execute("SELECT * FROM frames WHERE id >= ? AND id < ?", (start, stop)).fetchall()
        except sqlite3.DatabaseError:  # a damaged page: find which frames it costs
            if stop - start > 1:
                middle = (start + stop) // 2
                return self._frames(start, middle) | self._frames(middle, stop)
            try:
                rows = self._database.execute("SELECT * FROM frames WHERE id = ?", (start,)).fetchall()
            except sqlite3.DatabaseError:
                return {}
        return {row[0]: from_row(row[1:], self._names) for row in rows}

    def _time_of(self, number: int) -> float:
        """Of this frame, or of the last sound one shortly before it."""
        for each in range(number, max(0, number - 1000), -1):
            if frame := self._frames(each, each + 1).get(each):
                return frame.time_s
        return 0

    def _last_id(self) -> int:
        try:
            return self._database.execute("SELECT max(id) FROM frames").fetchone()[0] or 0
        except sqlite3.DatabaseError:  # the last page is damaged; the index also knows
            return self._database.execute("SELECT id FROM frames ORDER BY time_s DESC LIMIT 1").fetchone()[0]


def _check_header(path: Path) -> None:
    """Refuse by the first bytes, before SQLite can touch the file."""
    with path.open("rb") as file:
        header = file.read(100)
    if not header.startswith(SQLITE_MAGIC) or int.from_bytes(header[68:72]) != APPLICATION_ID:
        raise ValueError(f"{path} is no Ringscope recording")
    if (version := int.from_bytes(header[60:64])) > VERSION:
        raise ValueError(f"{path} has format version {version}, from a newer Ringscope; this one reads up to {VERSION}")


def _connect(path: Path) -> sqlite3.Connection:
    """Read-only, and in a way that needs no new file beside it."""
    path = path.resolve()
    log, index = (path.with_name(f"{path.name}-{ending}").exists() for ending in ("wal", "shm"))
    private = log and not index and os.name == "posix"  # a copy of a killed recording: index its log in memory
    mode = "mode=ro&vfs=unix-none" if private else "mode=ro" if log else "immutable=1"
    database = sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, check_same_thread=False)
    if private:
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
    return database
