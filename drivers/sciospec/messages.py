"""Messages: a tag, a length, a payload and the tag again. There is no checksum, and numbers are big-endian."""

import re
from enum import IntEnum
from struct import Struct

from drivers.dialect import Corrupt


class Tag(IntEnum):
    SYSTEM = 0x18
    SETUP = 0xB0
    OUTPUT = 0xB2
    DATA = 0xB4  # and the command to start or stop
    INFO = 0xD1


EXECUTED = 0x83
REFUSALS = {0x81: "not executed", 0x82: "not recognised", 0x01: "badly framed", 0x02: "timed out"}
HELD_UP = 0x91, 0x92

DATA_HEAD = Struct(">BBBHI")  # channel group, the injection's two electrodes, frequency row, time in ms
GROUP = 16  # channels in a data message

_STARTS = re.compile(rb"\x18\x01|\xb4\x89|[\x18\xb4]\Z")
_STARTS_OR_INFO = re.compile(_STARTS.pattern + rb"|\xd1")


def message(tag: int, payload: bytes = b"") -> bytes:
    return bytes([tag, len(payload), *payload, tag])


class Splitter:
    """Finds the device's messages in a stream that may begin, or break, anywhere."""

    def __init__(self) -> None:
        self._pending, self._adrift = b"", False

    def feed(self, data: bytes, expect_info: bool = False) -> list[tuple[int, bytes] | Corrupt]:
        """An answer to INFO has no fixed length, so any byte might start one: it is sought only when expected."""
        stream, place = self._pending + data, 0
        found: list[tuple[int, bytes] | Corrupt] = []
        while place < len(stream):
            match = (_STARTS_OR_INFO if expect_info else _STARTS).search(stream, place)
            start = match.start() if match else len(stream)
            end = start + 2 + stream[start + 1] if start + 1 < len(stream) else len(stream)
            whole = end < len(stream) and stream[end] == stream[start]
            if not self._adrift and (start > place or (end < len(stream) and not whole)):
                self._adrift = True
                found.append(Corrupt(f"bytes that are no message, starting {stream[place : place + 8].hex(' ')}"))
            if end >= len(stream):
                place = start
                break
            if whole:
                found.append((stream[start], stream[start + 2 : end]))
                self._adrift = False
            place = end + 1 if whole else start + 1
        self._pending = stream[place:]
        return found
