"""The host's side of the wire protocol: the handshake, then the stream of the device's kind."""

from dataclasses import replace

from pydantic import ValidationError

from drivers.dialect import Corrupt, DeviceError, Heard, Request, Send
from drivers.frames import Device
from drivers.wire.belt import BeltStream
from drivers.wire.bench import GEOMETRY, BenchStream
from drivers.wire.packets import VERSION, Damage, Deframer, Packet, Type

STREAMS: dict[str, type[BeltStream | BenchStream]] = {"belt": BeltStream, "galvanic": BeltStream, "bench": BenchStream}


def describe(packet: Packet) -> Device:
    try:
        device = Device.model_validate_json(packet.payload)
    except ValidationError as error:
        causes = "; ".join(f"{'.'.join(map(str, each['loc']))} {each['msg']}".strip() for each in error.errors())
        raise DeviceError(f"the device's description is not valid: {causes}") from error
    return device.model_copy(update={"auxiliary": GEOMETRY}) if device.kind == "bench" else device


class WireDialect:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._deframer = Deframer()
        self._device: Device | None = None
        self._stream: BeltStream | BenchStream | None = None

    @property
    def period_s(self) -> float:
        return self._stream.period_s if self._stream else 0

    def forget(self) -> None:
        self._deframer = Deframer()

    def greet(self) -> bytes:
        return b"\0" + Packet(Type.HELLO).encode()

    def receive(self, data: bytes) -> list[Heard]:
        return [heard for packet in self._deframer.feed(data) for heard in self._hear(packet)]

    def instruct(self, request: Request) -> bytes:
        before, self._request = self._request, request
        if replace(before, scenario=request.scenario) == request != before:
            return self._choose_scenario()
        return self._start(self._device) if self._device else b""

    def _choose_scenario(self) -> bytes:
        return Packet(Type.SCENARIO, self._request.scenario.encode()).encode()

    def _start(self, device: Device) -> bytes:
        self._device = device
        self._stream = STREAMS[device.kind](device, self._request)
        return self._stream.instructions()

    def _hear(self, packet: Packet | Damage) -> list[Heard]:
        match packet:
            case Damage(cause, start):
                return [Corrupt(f"{cause}, starting {start.hex(' ')}")]
            case Packet(version=version) if version != VERSION:
                raise DeviceError(f"the device speaks protocol version {version}, and Ringscope {VERSION}")
            case Packet(Type.DESCRIPTION):
                device = describe(packet)
                chosen = self._request.scenario in ("", device.scenario)
                return [device, Send((b"" if chosen else self._choose_scenario()) + self._start(device))]
            case Packet(Type.REPLY, payload) if payload[1:2] != b"\0":
                reason = payload[2:].decode(errors="replace")
                raise DeviceError(f"the device refused command 0x{payload[:1].hex()}: {reason!r}")
        return self._stream.hear(packet) if self._stream else []
