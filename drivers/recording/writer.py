"""Writes a recording so that a killed program loses only what came after the last commit."""

import json
import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from drivers.frames import Device, Event, Frame, Item
from drivers.recording.layout import SCHEMA, to_row

OVERVIEW = "overview"  # the kind of event that is a point of the timeline's waveform


class RecordingWriter:
    def __init__(self, path: Path, device: Device, setup: dict[str, Any]) -> None:
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            raise ValueError(f"{path} exists, and a recording never overwrites a file") from None
        self.path, self._frames = path, 0
        self._names = [channel.name for channel in device.auxiliary]
        try:
            self._database = sqlite3.connect(path, check_same_thread=False)
            self._database.executescript(SCHEMA)
            with self._database:
                meta = {"device": device.model_dump(), **setup}
                self._database.executemany(
                    "INSERT INTO meta VALUES (?, ?)", ((k, json.dumps(v)) for k, v in meta.items())
                )
            # Small checkpoints keep the main file nearly whole, for those who copy it without its -wal.
            self._database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 128"
            )
        except sqlite3.Error as error:
            path.unlink()
            raise ValueError(f"cannot record to {path}: {error}") from error

    def write(self, items: Iterable[Item]) -> None:
        """Append and commit."""
        with self._database as database:
            for item in items:
                match item:
                    case Frame():
                        row = self._frames + 1, *to_row(item, self._names)
                        database.execute("INSERT INTO frames VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
                        self._frames += 1
                    case Event(time_s, kind, detail) if kind == OVERVIEW:
                        database.execute("INSERT INTO overview VALUES (?, ?)", (time_s, detail["value"]))
                    case Event(time_s, kind, detail):
                        row = self._frames, time_s, time.time(), kind, json.dumps(detail)
                        database.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?)", row)

    def close(self) -> None:
        """Leave one self-contained file, which opens even from a read-only folder."""
        try:
            self._database.execute("PRAGMA busy_timeout = 200")
            self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            self._database.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.Error:
            pass  # someone is reading it, or the disk is gone; the log beside it still holds the rest
        self._database.close()
