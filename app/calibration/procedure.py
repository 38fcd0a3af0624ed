"""The form that every calibration session takes: steps that gather frames, then checks on each channel."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from app.calibration.file import Calibration
from drivers.frames import Frame

MOST_FAILED = 0.15  # of the channels: a little over two sensors' worth


@dataclass(frozen=True)
class Step:
    instruction: str
    scenario: str  # what a virtual device is switched to
    frames: int
    skipped: int  # frames that may have begun before the step did


@dataclass(frozen=True)
class Check:
    title: str
    values: np.ndarray  # of each channel
    low: float
    high: float

    @property
    def passed(self) -> np.ndarray:
        return (self.low <= self.values) & (self.values <= self.high)


@dataclass(frozen=True)
class Outcome:
    calibration: Calibration
    checks: list[Check]
    channels: tuple[np.ndarray, np.ndarray]  # each channel's two sensors
    remark: str = ""

    @property
    def usable(self) -> bool:
        return bool(np.mean(self.calibration.passed) >= 1 - MOST_FAILED)

    def as_map(self, values: np.ndarray) -> np.ndarray:
        """A row for each driving sensor, a column for each sensing one."""
        table = np.full((int(np.max(self.channels)) + 1,) * 2, np.nan)
        table[self.channels] = values
        return table

    def verdict(self) -> str:
        failed = ~np.array(self.calibration.passed)
        if not failed.any():
            return f"PASS: all {len(failed)} channels."
        share = np.bincount(np.concatenate(self.channels), np.tile(failed, 2)) / np.bincount(
            np.concatenate(self.channels)
        )
        suspects = ", ".join(str(each + 1) for each in np.flatnonzero(share >= 0.5))
        if not self.usable:
            return f"FAIL: {failed.sum()} of {len(failed)} channels. Check what is in the sensor, and its leads."
        return f"PASS, leaving out {failed.sum()} of {len(failed)} channels." + (
            f" Check sensor {suspects}." if suspects else ""
        )


class Procedure(Protocol):
    steps: list[Step]
    fewest_frames: int  # that a step can do with
    captions: dict[str, str]  # of `known`
    known: dict[str, float | None]  # what the user says of the reference; None is to be fitted

    def evaluate(self, gathered: list[list[Frame]]) -> Outcome: ...


def reciprocity_error(gain: np.ndarray, channels: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """How far each channel's gain is from its reciprocal's, in %, once each sensor's own gains are allowed for."""
    table = np.full((int(np.max(channels)) + 1,) * 2, np.nan, complex)
    table[channels] = gain
    np.fill_diagonal(table, 1)
    ratio = np.log(table / table.T)
    own = np.nanmedian(ratio.real, axis=1) + 1j * np.nanmedian(ratio.imag, axis=1)
    for _ in range(2):  # medians, so that a dead sensor spoils only its own channels
        rest = ratio - own[:, None] + own
        own += np.nanmedian(rest.real, axis=1) + 1j * np.nanmedian(rest.imag, axis=1)
    return 100 * np.abs(ratio - own[:, None] + own)[channels]
