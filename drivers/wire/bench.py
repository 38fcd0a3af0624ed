"""A ring scanner's stream: one packet for each source position, gathered into whole scans."""

import numpy as np

from drivers.dialect import Corrupt, DeviceError, Heard, Request, Status
from drivers.frames import Auxiliary, Device
from drivers.timeline import Measurement
from drivers.wire.packets import FLOAT, POSITION_HEAD, BenchState, Packet, Type

POSITIONS = 16
DETECTORS = POSITIONS - 1
GEOMETRY = tuple(Auxiliary(name=name) for name in ("frequency_mhz", "diameter_mm", "height_mm"))


class BenchStream:
    period_s = 0.25

    def __init__(self, device: Device, request: Request) -> None:
        if device.readings != POSITIONS * DETECTORS:
            raise DeviceError(f"a bench has {POSITIONS * DETECTORS} readings a scan, not {device.readings}")
        self._request = request
        self._scan: tuple[float, ...] = ()
        self._rows: dict[int, np.ndarray] = {}

    def instructions(self) -> bytes:
        request, packets = self._request, [Packet(Type.STOP)]
        if request.running:
            packets += [
                Packet(Type.FREQUENCY, FLOAT.pack(request.frequency_mhz)),
                Packet(Type.HOME),
                Packet(Type.SCAN, bytes([request.continuous])),
            ]
        return b"".join(packet.encode() for packet in packets)

    def hear(self, packet: Packet) -> list[Heard]:
        payload = packet.payload
        if packet.type == Type.STATUS:
            if len(payload) != 2 or payload[0] not in BenchState:
                return [Corrupt(f"a status is a known state and a position, not {payload[:8].hex(' ')}")]
            return [Status(BenchState(payload[0]).name.lower(), min(1, payload[1] / POSITIONS))]
        if packet.type != Type.POSITION:
            return []
        if len(payload) != POSITION_HEAD.size + 8 * DETECTORS or payload[POSITION_HEAD.size - 1] >= POSITIONS:
            return [Corrupt("a position packet has the wrong length, or a position above 15")]
        number, time_us, *geometry, position = POSITION_HEAD.unpack_from(payload)
        if self._scan != (number, *geometry):  # what is left of an unfinished scan is dropped
            self._scan, self._rows = (number, *geometry), {}
        self._rows[position] = np.frombuffer(payload, "<c8", offset=POSITION_HEAD.size)
        if len(self._rows) < POSITIONS:
            return []
        readings = np.concatenate([self._rows.pop(position) for position in range(POSITIONS)])
        return [
            Measurement(
                number,
                time_us,
                readings,
                {channel.name: value for channel, value in zip(GEOMETRY, geometry, strict=True)},
            )
        ]
