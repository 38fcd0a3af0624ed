"""Which electrodes each reading of a galvanic device drives and senses."""

from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator

FEWEST_ELECTRODES, MOST_ELECTRODES = 4, 128


class Wiring(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    drives: tuple[tuple[float, ...], ...]  # each is the current into every electrode
    senses: tuple[tuple[float, ...], ...]  # each is the weight of every electrode's potential
    channels: tuple[tuple[int, int], ...]  # each reading's drive and sense
    first_deg: float | None = None  # clockwise from the top; None where the source does not say
    clockwise: bool | None = None
    customary: bool = False  # whether None then means the top, and clockwise

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        widths = {len(row) for row in self.drives + self.senses}
        if len(widths) != 1 or not FEWEST_ELECTRODES <= widths.pop() <= MOST_ELECTRODES:
            raise ValueError(f"drives and senses must all have {FEWEST_ELECTRODES} to {MOST_ELECTRODES} electrodes")
        if not all(0 <= drive < len(self.drives) and 0 <= sense < len(self.senses) for drive, sense in self.channels):
            raise ValueError("a channel names a drive or sense that there is not")
        return self

    @classmethod
    def of(cls, drive: np.ndarray, sense: np.ndarray, **placing: Any) -> Self:
        """From two (readings, electrodes) matrices."""
        if drive.ndim != 2 or drive.shape != sense.shape:
            raise ValueError(
                f"drive and sense must both be (readings, electrodes), not {drive.shape} and {sense.shape}"
            )
        if not FEWEST_ELECTRODES <= drive.shape[1] <= MOST_ELECTRODES:
            raise ValueError(f"there must be {FEWEST_ELECTRODES} to {MOST_ELECTRODES} electrodes, not {drive.shape[1]}")
        if not all(each.dtype.kind in "iuf" and np.isfinite(each).all() for each in (drive, sense)):
            raise ValueError("drive and sense must be finite real numbers")
        (drives, driven), (senses, sensed) = (np.unique(each, axis=0, return_inverse=True) for each in (drive, sense))
        return cls(drives=drives.tolist(), senses=senses.tolist(), channels=np.c_[driven, sensed].tolist(), **placing)

    @property
    def electrodes(self) -> int:
        return len(self.drives[0])

    def same_pattern(self, other: Wiring) -> bool:
        """Apart from the few % by which measured currents differ."""
        pairs = zip(self.matrices(), other.matrices(), strict=True)
        return all(
            one.shape == two.shape and np.allclose(one, two, 0.05, 1e-3 * np.abs(one).max()) for one, two in pairs
        )

    def matrices(self) -> tuple[np.ndarray, np.ndarray]:
        """Drive and sense, each (readings, electrodes)."""
        driven, sensed = np.array(self.channels).T
        return np.array(self.drives)[driven], np.array(self.senses)[sensed]


def pair_rows(plus: np.ndarray, minus: np.ndarray, electrodes: int) -> np.ndarray:
    """A row for each pair of electrodes, which count from 0 and wrap round."""
    return np.eye(electrodes)[plus % electrodes] - np.eye(electrodes)[minus % electrodes]
