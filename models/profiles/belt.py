"""The profile of a capacitively coupled belt."""

import math
from functools import cache
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from models.profiles.parts import Electrodes, Outline, Section

EPSILON_0 = 8.8541878e-3  # pF/mm


@cache
def pair_order(electrodes: int) -> tuple[np.ndarray, np.ndarray]:
    """The driven and the sensing electrode of each reading in a whole frame."""
    driven = np.repeat(np.arange(electrodes), electrodes - 1)
    return driven, (driven + np.tile(np.arange(1, electrodes), electrodes)) % electrodes


@cache
def pair_ends(electrodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Both electrodes of each pair a < b, in rising order."""
    return np.triu_indices(electrodes, 1)


@cache
def reciprocal_pairs(electrodes: int) -> tuple[np.ndarray, np.ndarray]:
    """For each pair a < b: the reading in which a is driven, and the one in which b is."""
    place = as_matrix(np.arange(electrodes * (electrodes - 1)), electrodes)
    upper = pair_ends(electrodes)
    return place[upper], place.T[upper]


def both_ways(pairs: np.ndarray, electrodes: int) -> np.ndarray:
    """Whole frames from frames that have each pair once."""
    return pairs.take(np.argsort(np.concatenate(reciprocal_pairs(electrodes))) % pairs.shape[-1], axis=-1)


def as_matrix(readings: np.ndarray, electrodes: int) -> np.ndarray:
    """Whole frames as (..., driven, sensing) matrices with a zero diagonal."""
    matrix = np.zeros((*readings.shape[:-1], electrodes, electrodes), readings.dtype)
    matrix[..., *pair_order(electrodes)] = readings
    return matrix


class Insulation(Section):
    thickness_mm: float = Field(gt=0, le=20)
    permittivity: float = Field(ge=1, le=10_000)


class Layout(Section):
    pairs: Annotated[Literal["both", "once"], BeforeValidator(lambda text: str(text).lower())] = "both"
    conjugate: bool = False


class BeltProfile(Section):
    version: Literal[1]
    kind: Literal["belt"]
    name: str = Field(min_length=1, max_length=64)
    frequency_mhz: float = Field(ge=0.1, le=1000)
    outline: Outline
    electrodes: Electrodes
    insulation: Insulation
    readings: Layout = Layout()

    @property
    def loss_per_siemens(self) -> float:
        """σ/(ω ε0) for σ = 1 S/m."""
        return 1e3 / (math.tau * self.frequency_mhz * EPSILON_0)

    @property
    def reading_count(self) -> int:
        count = self.electrodes.count
        return count * (count - 1) // (1 if self.readings.pairs == "both" else 2)

    def differences(self, other: object) -> list[str]:
        """The physical sections in which two belts differ; a network for one fits the other if none do."""
        sections = ("frequency_mhz", "outline", "electrodes", "insulation")
        return [name for name in sections if getattr(self, name) != getattr(other, name, None)]

    def to_whole(self, readings: np.ndarray) -> np.ndarray:
        """Frames as the device sends them, to frames with every pair twice and the solver's sign."""
        if self.readings.pairs == "once":
            readings = both_ways(readings, self.electrodes.count)
        return readings.conj() if self.readings.conjugate else readings

    def from_whole(self, readings: np.ndarray) -> np.ndarray:
        if self.readings.pairs == "once":
            readings = readings[..., reciprocal_pairs(self.electrodes.count)[0]]
        return readings.conj() if self.readings.conjugate else readings
