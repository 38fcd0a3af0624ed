"""What the device is asked to measure, within safe bounds, and the commands that ask it."""

from struct import pack
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from drivers.sciospec.messages import Tag, message
from drivers.wiring import Wiring, pair_rows

START, STOP, IDENTIFY = message(Tag.DATA, b"\1"), message(Tag.DATA, b"\0"), message(Tag.INFO)
USUAL_RATE = 30
_MILLIAMPS_PER_KHZ = 0.05
_RANGES_V = 1, 5, 10


class Setup(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    current_ma: float = Field(0.1, ge=0.001, le=5)  # amplitude
    frequency_khz: float = Field(100, ge=1, le=1000)
    electrodes: int = Field(32, ge=16, le=32, multiple_of=16)
    skip: int = Field(4, ge=0, le=14)  # electrodes between the two that carry the current
    range_v: Literal["1", "5", "10"] = "1"

    @model_validator(mode="after")
    def _safe(self) -> Self:
        if self.current_ma > (most := _MILLIAMPS_PER_KHZ * self.frequency_khz):
            raise ValueError(f"at {self.frequency_khz:g} kHz the current may be at most {most:g} mA")
        return self

    @property
    def injections(self) -> list[tuple[int, int]]:
        """Counted from 1."""
        return [(each + 1, (each + 1 + self.skip) % self.electrodes + 1) for each in range(self.electrodes)]

    @property
    def max_rate(self) -> float:
        return min(100, 1 / self.electrodes / (651e-6 + max(208e-6, 1e-3 / self.frequency_khz)))

    def wiring(self) -> Wiring:
        """Every electrode's potential against ground, during each injection."""
        plus, minus = np.array(self.injections).T - 1
        drives = pair_rows(plus, minus, self.electrodes) * self.current_ma / 1000
        each = np.eye(self.electrodes)
        return Wiring.of(np.repeat(drives, len(each), axis=0), np.tile(each, (len(drives), 1)), customary=True)

    def commands(self, rate: float) -> list[bytes]:
        hertz = 1000 * self.frequency_khz
        settings = [
            b"\x01",  # clear
            pack(">BH", 0x02, 0),  # go on until stopped
            pack(">Bd", 0x05, self.current_ma / 1000),
            bytes([0x0D, 1 + _RANGES_V.index(int(self.range_v))]),
            b"\x09\x01\x00",  # a gain of 1
            b"\x08\x01\x01",  # single-ended
            b"\x0c\x01",  # the switch type
            pack(">Bf", 0x03, rate),
            pack(">BffHB", 0x04, hertz, hertz, 1, 0),
            *(bytes([0x06, *pair]) for pair in self.injections),
        ]
        fields = [message(Tag.OUTPUT, bytes([field, 1])) for field in (1, 2, 3)]
        return [*(message(Tag.SETUP, each) for each in settings), *fields, START]
