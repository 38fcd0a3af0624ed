"""What every source delivers: a description of its device, then frames and events in order."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Protocol, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from drivers.wiring import Wiring

type Name = Annotated[str, Field(max_length=80, pattern=r"^[^\x00-\x1f\x7f]*$")]


class Auxiliary(BaseModel, frozen=True):
    name: Name
    unit: Name = ""


class Device(BaseModel):
    """A device's description of itself, as plain data."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    kind: Literal["belt", "bench", "galvanic"]
    readings: int = Field(ge=1, le=8192)  # in each frame
    name: Name = ""
    serial: Name = ""
    profile: Name = ""
    max_rate: float = Field(100, gt=0, le=10_000)  # frames/s
    uart: bool = False  # whether the baud rate limits the link
    calibrated: bool = True
    simulated: bool = False
    auxiliary: tuple[Auxiliary, ...] = Field((), max_length=32)
    scenario: Name = ""  # the one that a simulated device is playing
    scenarios: tuple[Name, ...] = Field((), max_length=200)
    wiring: Wiring | None = Field(None, exclude_if=lambda wiring: wiring is None)

    @model_validator(mode="after")
    def _wired(self) -> Self:
        if self.kind == "galvanic" and (not self.wiring or len(self.wiring.channels) != self.readings):
            raise ValueError("a galvanic device must give the wiring of each reading")
        return self


@dataclass(frozen=True, slots=True)
class Frame:
    time_s: float  # since the first frame; always rising
    readings: np.ndarray  # complex64
    auxiliary: dict[str, float] = field(default_factory=dict)
    sequence: int = 0
    device_time_us: int = 0
    wall_time: float = 0  # Unix time of arrival


@dataclass(frozen=True, slots=True)
class Event:
    """Anything else that happens in a stream; docs/file-formats.md lists the kinds."""

    time_s: float
    kind: str
    detail: dict[str, Any] = field(default_factory=dict)


type Item = Frame | Event


@dataclass
class LinkHealth:
    frames: int = 0
    lost: int = 0  # missing from the sequence, whatever the cause
    corrupt: int = 0  # failed a checksum or made no sense
    repeated: int = 0  # arrived twice or out of order, and were dropped
    reconnections: int = 0
    problem: str = ""  # why nothing is arriving


class Source(Protocol):
    device: Device
    health: LinkHealth
    setup: dict[str, Any]  # what came with the frames: a profile, a calibration, limits

    def read(self) -> list[Item] | None:
        """What has arrived, within a few milliseconds; None at the end."""

    def close(self) -> None: ...
