"""The tables of a recording, and a frame as a row of them."""

import zlib
from struct import Struct
from struct import error as StructError

import numpy as np

from drivers.frames import Frame

APPLICATION_ID = int.from_bytes(b"RING")
VERSION = 1

SCHEMA = f"""
PRAGMA page_size = 8192;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE frames (
    id INTEGER PRIMARY KEY, time_s REAL NOT NULL, wall_time REAL NOT NULL, sequence INTEGER NOT NULL,
    device_time_us INTEGER NOT NULL, crc INTEGER NOT NULL, auxiliary BLOB NOT NULL, readings BLOB NOT NULL
);
CREATE INDEX frames_by_time ON frames (time_s);
CREATE TABLE events (
    id INTEGER PRIMARY KEY, after_frame INTEGER NOT NULL, time_s REAL NOT NULL, wall_time REAL NOT NULL,
    kind TEXT NOT NULL, detail TEXT NOT NULL
);
CREATE TABLE overview (time_s REAL NOT NULL, value REAL);
"""

_HEAD = Struct("<ddII")


def _checksum(time_s: float, wall_time: float, sequence: int, device_time_us: int, *blobs: bytes) -> int:
    return zlib.crc32(b"".join([_HEAD.pack(time_s, wall_time, sequence, device_time_us), *blobs]))


def to_row(frame: Frame, names: list[str]) -> tuple[object, ...]:
    head = frame.time_s, frame.wall_time, frame.sequence, frame.device_time_us
    auxiliary = np.array([frame.auxiliary.get(name, np.nan) for name in names], "<f4").tobytes()
    readings = frame.readings.astype("<c8", copy=False).tobytes()
    return *head, _checksum(*head, auxiliary, readings), auxiliary, readings


def from_row(row: tuple, names: list[str]) -> Frame | None:
    """None if the row is damaged."""
    time_s, wall_time, sequence, device_time_us, crc, auxiliary, readings = row
    try:
        if crc != _checksum(time_s, wall_time, sequence, device_time_us, auxiliary, readings):
            return None
    except TypeError, StructError:
        return None
    values = dict(zip(names, np.frombuffer(auxiliary, "<f4").tolist(), strict=True))
    return Frame(time_s, np.frombuffer(readings, "<c8"), values, sequence, device_time_us, wall_time)
