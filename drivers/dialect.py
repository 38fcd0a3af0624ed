"""What a serial protocol must provide. `SerialSource` does the rest: the port, the watchdog and the clock."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from drivers.frames import Device
from drivers.timeline import Measurement

DEFAULT_BAUD = 921_600
DEFAULT_MHZ = 20


class DeviceError(ValueError):
    """The device cannot be used, for the reason given."""


@dataclass(frozen=True)
class Request:
    """What the user asks of a device."""

    rate: float | None = None
    baud: int | None = None
    scenario: str = ""  # for a simulated device
    frequency_mhz: float = DEFAULT_MHZ
    running: bool = True
    continuous: bool = True  # false for a single scan
    settings: Mapping[str, str] = field(default_factory=dict)  # of another maker's device


@dataclass(frozen=True)
class Send:
    data: bytes


@dataclass(frozen=True)
class Corrupt:
    cause: str


@dataclass(frozen=True)
class Status:
    """A sign of life from a device that is slow to make frames."""

    state: str
    progress: float = 0


type Heard = Device | Measurement | Status | Corrupt | Send


class Dialect(Protocol):
    @property
    def period_s(self) -> float:
        """The longest that a working device stays quiet."""

    def forget(self) -> None:
        """The port has been opened anew."""

    def greet(self) -> bytes:
        """Ask the device who it is."""

    def receive(self, data: bytes) -> list[Heard]:
        """May raise `DeviceError`."""

    def instruct(self, request: Request) -> bytes:
        """Change what is asked of the device, now and after any reconnection."""
