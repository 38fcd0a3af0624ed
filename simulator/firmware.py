"""The device's side of the wire protocol, which the virtual belt and bench share."""

from collections.abc import Iterable
from struct import error as StructError

from drivers.frames import Device
from drivers.wire.packets import VERSION, Deframer, Packet, Type, reply


def find_scenario(name: str, known: Iterable[str]) -> str:
    """The scenario's own spelling; letter case and hyphens do not matter."""
    spellings = {each.lower(): each for each in known}
    if found := spellings.get(name.lower().replace("-", "_")):
        return found
    raise ValueError(f"no scenario {name!r}; choose from: {', '.join(spellings.values())}")


class Firmware:
    device: Device

    def __init__(self) -> None:
        self._deframer = Deframer()

    def receive(self, data: bytes, now: float) -> list[bytes]:
        packets = (packet for packet in self._deframer.feed(data) if isinstance(packet, Packet))
        return [self._answer(packet, now).encode() for packet in packets]

    def _answer(self, packet: Packet, now: float) -> Packet:
        if packet.type == Type.HELLO:
            return Packet(Type.DESCRIPTION, self.device.model_dump_json().encode())
        try:
            if packet.version != VERSION:
                raise ValueError(f"this device speaks version {VERSION}")
            if packet.type == Type.SCENARIO:
                name = find_scenario(packet.payload.decode(), self.device.scenarios)
                self.device = self.device.model_copy(update={"scenario": name})
                self.play(name)
            else:
                self.obey(packet, now)
        except (ValueError, StructError) as error:
            return reply(packet.type, str(error))
        return reply(packet.type)

    def hang_up(self, now: float) -> None:
        self.obey(Packet(Type.STOP), now)

    def play(self, scenario: str) -> None:
        raise NotImplementedError

    def obey(self, packet: Packet, now: float) -> None:
        """Raises `ValueError` to refuse."""
        raise NotImplementedError

    def poll(self, now: float) -> list[bytes]:
        """The packets that have fallen due."""
        raise NotImplementedError

    def next_due(self) -> float:
        raise NotImplementedError
