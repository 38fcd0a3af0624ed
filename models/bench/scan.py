"""A scan, the ring that it was taken on, and how far each of its readings can be believed."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.profiles.belt import pair_order
from models.profiles.parts import IMAGE_SIZE

POSITIONS = 16
SOURCE, DETECTOR = pair_order(POSITIONS)
SEPARATION: np.ndarray = np.minimum((DETECTOR - SOURCE) % POSITIONS, (SOURCE - DETECTOR) % POSITIONS)
RECIPROCAL: np.ndarray = DETECTOR * (POSITIONS - 1) + (SOURCE - DETECTOR - 1) % POSITIONS
NOISE = 0.01 + 1j * math.radians(1)  # of log amplitude, and of phase

_steps = (np.arange(IMAGE_SIZE) - (IMAGE_SIZE - 1) / 2) / (IMAGE_SIZE / 2)
PIXELS = _steps - 1j * _steps[:, None]  # x + iy in units of the larger radius; row 0 is the top


@dataclass(frozen=True)
class Ring:
    """Position s is at 22.5 s degrees on the unit disc, which is stretched to the ring and then rotated."""

    diameter_mm: float
    frequency_mhz: float
    height_mm: float | None = None  # of an oval, whose width is then `diameter_mm`
    rotation_deg: float = 0

    def __post_init__(self) -> None:
        if not (20 <= self.diameter_mm <= 200 and 0.5 <= self.radii.imag / self.radii.real <= 1):
            raise ValueError(f"a ring must be 20 to 200 mm wide and at least half as high, not {self.diameter_mm:g} mm")
        if not (0 <= self.frequency_mhz <= 1000 and math.isfinite(self.rotation_deg)):
            raise ValueError(f"the frequency must be 0 to 1000 MHz, not {self.frequency_mhz:g}")

    @property
    def radii(self) -> complex:
        return complex(self.diameter_mm, self.height_mm or self.diameter_mm) / 2

    @property
    def is_disc(self) -> bool:
        return self.radii.real == self.radii.imag

    def to_mm(self, disc: np.ndarray) -> np.ndarray:
        return (self.radii.real * disc.real + 1j * self.radii.imag * disc.imag) * np.exp(
            1j * math.radians(self.rotation_deg)
        )

    def to_disc(self, pixels: np.ndarray) -> np.ndarray:
        turned = pixels * np.exp(-1j * math.radians(self.rotation_deg))
        return turned.real + 1j * turned.imag * self.radii.real / self.radii.imag

    def fibres_mm(self) -> np.ndarray:
        return self.to_mm(np.exp(2j * np.pi * np.arange(POSITIONS) / POSITIONS))

    @cached_property
    def mask(self) -> np.ndarray:
        return np.abs(self.to_disc(PIXELS)) < 1


def strength(readings: np.ndarray, floor: float) -> np.ndarray:
    """1 for a reading far above the noise floor, falling to 0 for one that is lost in it, or missing."""
    amplitude = np.nan_to_num(np.abs(readings), posinf=0)
    above = amplitude / (floor * amplitude.max(axis=-1, keepdims=True) + 1e-300)
    return np.where(above > 4, above / np.hypot(above, 1 / NOISE.real), 0)


def in_noise_units(logs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Complex log residuals or slopes, (readings, ...), as real rows that each have unit noise."""
    used = weights > 0
    scaled = (logs[used].T * weights[used]).T
    return np.concatenate([scaled.real / NOISE.real, scaled.imag / NOISE.imag])


def log_ratio(measured: np.ndarray, modelled: np.ndarray) -> np.ndarray:
    """Zero where a reading is missing. The ratio needs no unwrapping."""
    with np.errstate(all="ignore"):
        return np.nan_to_num(np.log(measured / modelled), posinf=0, neginf=0)


def add_noise(
    readings: np.ndarray, rng: np.random.Generator, level: np.ndarray | float = 1, floor: np.ndarray | float = 1e-6
) -> np.ndarray:
    """1% and 1° times `level`, and a floor relative to the brightest reading."""
    amplitude, phase, real, imaginary = rng.standard_normal((4, *readings.shape))
    dark = floor * np.abs(readings).max(axis=-1, keepdims=True) * (real + 1j * imaginary)
    return readings * np.exp(level * (NOISE.real * amplitude + 1j * NOISE.imag * phase)) + dark


def profile_of(readings: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of the 8 separations: the mean log reading, its lag unwrapped, and the mean weight."""
    members = (SEPARATION[:, None] == np.arange(1, 9)).astype(float)
    logs = log_ratio(readings, np.ones(1))
    amplitude = (weights * logs.real) @ members / (weights @ members + 1e-12)
    phase = np.angle((weights * np.exp(1j * logs.imag)) @ members)
    lag = np.cumsum((np.diff(phase, axis=-1, prepend=0) + np.pi / 2) % math.tau - np.pi / 2, axis=-1)  # lag grows
    return amplitude + 1j * lag, weights @ members / members.sum(axis=0)


def renumbered(readings: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The scans with position s taken from `positions[..., s]`."""
    source = positions[..., SOURCE] % POSITIONS
    detector = positions[..., DETECTOR]
    order = source * (POSITIONS - 1) + (detector - source - 1) % POSITIONS
    return np.take_along_axis(readings, np.broadcast_to(order, readings.shape), axis=-1)
