"""A belt's stream: frames at a steady rate."""

import numpy as np

from drivers.dialect import DEFAULT_BAUD, Corrupt, DeviceError, Heard, Request
from drivers.frames import Device
from drivers.timeline import Measurement
from drivers.wire.packets import FLOAT, FRAME_HEAD, Packet, Type

DEFAULT_RATE = 100


def frame_packet(sequence: int, time_us: int, readings: np.ndarray, auxiliary: list[float]) -> Packet:
    head = FRAME_HEAD.pack(sequence % 2**32, time_us % 2**32)
    return Packet(Type.FRAME, head + readings.astype("<c8").tobytes() + np.array(auxiliary, "<f4").tobytes())


class BeltStream:
    def __init__(self, device: Device, request: Request) -> None:
        self._device, self._request = device, request
        self._size = FRAME_HEAD.size + 8 * device.readings + 4 * len(device.auxiliary)
        self.rate = request.rate or min(DEFAULT_RATE, device.max_rate)
        if self.rate > device.max_rate:
            raise DeviceError(f"the device's highest rate is {device.max_rate:g} frames/s")
        if device.uart or request.baud:  # ten bits a byte, and a tenth of the line to spare
            self.rate = min(self.rate, 0.9 * (request.baud or DEFAULT_BAUD) / 10 / (self._size + 8))
        self.period_s = 1 / self.rate

    def instructions(self) -> bytes:
        return (Packet(Type.START, FLOAT.pack(self.rate)) if self._request.running else Packet(Type.STOP)).encode()

    def hear(self, packet: Packet) -> list[Heard]:
        if packet.type != Type.FRAME:
            return []
        payload, device = packet.payload, self._device
        if len(payload) != self._size:
            return [Corrupt(f"a frame has {len(payload)} bytes of payload, and the description implies {self._size}")]
        readings = np.frombuffer(payload, "<c8", device.readings, FRAME_HEAD.size)
        values = np.frombuffer(payload, "<f4", offset=FRAME_HEAD.size + readings.nbytes).tolist()
        auxiliary = {channel.name: value for channel, value in zip(device.auxiliary, values, strict=True)}
        sequence, time_us = FRAME_HEAD.unpack_from(payload)
        return [Measurement(sequence, time_us, readings, auxiliary)]
