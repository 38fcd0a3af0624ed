"""A calibration: each channel's gain and offset, with what they were measured on."""

from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError, model_validator

from drivers.frames import Device
from models.profiles import Profile

VERSION = 1
_LARGEST_FILE = 10 << 20


def as_pairs(values: np.ndarray) -> list[tuple[float, float]]:
    return [(each.real, each.imag) for each in np.nan_to_num(values, posinf=0, neginf=0).astype(complex).tolist()]


class Calibration(BaseModel):
    """raw = gain × true + offset. Channels that failed their checks are treated as missing."""

    version: Literal[1] = 1
    created: datetime
    serial: str
    profile: Profile
    frequency_mhz: float
    reference: dict[str, float]  # what the sensor was filled with
    gain: list[tuple[FiniteFloat, FiniteFloat]]
    offset: list[tuple[FiniteFloat, FiniteFloat]]
    passed: list[bool]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if {len(self.gain), len(self.offset), len(self.passed)} != {self.profile.reading_count}:
            raise ValueError("it must have a gain, an offset and a verdict for each channel")
        return self

    @classmethod
    def load(cls, path: Path) -> Calibration:
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError(f"{path} is too large to be a calibration")
        try:
            return cls.model_validate_json(path.read_text("utf-8-sig", errors="replace"))
        except ValidationError as error:
            cause = error.errors()[0]
            if cause["loc"] == ("version",):
                raise ValueError(f"{path} is a calibration from a newer Ringscope") from error
            raise ValueError(f"{path} is no calibration: {'.'.join(map(str, cause['loc']))} {cause['msg']}") from error

    def save(self, path: Path) -> None:
        with path.open("x", encoding="utf-8") as file:
            file.write(self.model_dump_json())

    def check_fits(self, device: Device, profile: Profile) -> None:
        if device.serial and device.serial != self.serial:
            raise ValueError(f"the calibration is for device {self.serial!r}, and this is {device.serial!r}")
        if differences := profile.differences(self.profile):
            raise ValueError(f"the calibration is for a device with other {', '.join(differences)}")
        if len(self.gain) != device.readings:
            raise ValueError(f"the calibration has {len(self.gain)} channels, and the device {device.readings}")

    def apply(self, readings: np.ndarray) -> np.ndarray:
        offset, factor = self._correction
        with np.errstate(invalid="ignore", over="ignore"):
            return (readings - offset) * factor

    @cached_property
    def _correction(self) -> tuple[np.ndarray, np.ndarray]:
        gain, offset = (np.array(pairs, np.float32).view(np.complex64)[:, 0] for pairs in (self.gain, self.offset))
        return offset, np.divide(1, gain, out=np.full_like(gain, np.nan), where=np.array(self.passed) & (gain != 0))
