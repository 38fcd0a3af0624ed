"""Packets: a version, a type, a payload and a CRC-32, in COBS framing."""

import zlib
from dataclasses import dataclass
from enum import IntEnum
from struct import Struct

from cobs import cobs

VERSION = 1
LARGEST_PACKET = 70_000  # bytes on the wire


class Type(IntEnum):
    HELLO = 0x01
    START = 0x02
    STOP = 0x03
    SCENARIO = 0x04
    FREQUENCY = 0x10
    HOME = 0x11
    SCAN = 0x12
    DESCRIPTION = 0x81
    REPLY = 0x82
    FRAME = 0x83
    STATUS = 0x90
    POSITION = 0x91


class BenchState(IntEnum):
    IDLE = 0
    HOMING = 1
    SCANNING = 2
    STALLED = 3


FLOAT = Struct("<f")
FRAME_HEAD = Struct("<II")  # sequence, device time in µs
POSITION_HEAD = Struct("<IIfffB")  # scan number, device time in µs, MHz, width and height in mm, position


@dataclass(frozen=True, slots=True)
class Packet:
    type: int
    payload: bytes = b""
    version: int = VERSION

    def encode(self) -> bytes:
        body = bytes([self.version, self.type]) + self.payload
        return cobs.encode(body + zlib.crc32(body).to_bytes(4, "little")) + b"\0"


@dataclass(frozen=True, slots=True)
class Damage:
    """Bytes between two delimiters that are no packet."""

    cause: str
    start: bytes


def reply(command: int, refusal: str = "") -> Packet:
    return Packet(Type.REPLY, bytes([command, bool(refusal)]) + refusal.encode())


class Deframer:
    """Splits a byte stream into packets. Any zero byte resynchronises it."""

    def __init__(self) -> None:
        self._pending = bytearray()

    def feed(self, data: bytes) -> list[Packet | Damage]:
        *chunks, rest = data.split(b"\0")
        if chunks:
            chunks[0] = bytes(self._pending) + chunks[0]
            self._pending.clear()
        self._pending += rest
        found = [_decode(chunk) for chunk in chunks if chunk]
        if len(self._pending) > LARGEST_PACKET:
            found.append(Damage(f"no zero byte within {LARGEST_PACKET} bytes", bytes(self._pending[:16])))
            self._pending.clear()
        return found


def _decode(chunk: bytes) -> Packet | Damage:
    try:
        body = cobs.decode(chunk)
    except cobs.DecodeError:
        return Damage("not valid COBS", chunk[:16])
    if len(body) < 6:
        return Damage("shorter than a packet's 6 bytes", chunk[:16])
    if zlib.crc32(body[:-4]) != int.from_bytes(body[-4:], "little"):
        return Damage("wrong CRC-32", chunk[:16])
    return Packet(body[1], body[2:-4], body[0])
