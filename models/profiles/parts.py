"""Parts that several kinds of profile have."""

from functools import cache
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

IMAGE_SIZE = 64
_FIELD_OF_VIEW = 192 / 175  # in units of the longer semi-axis: the reference belt's pixels are 6 mm

type Length = Annotated[float, Field(ge=10, le=1000)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Outline(Section):
    """A superellipse. Bodies are described on the unit disc, which `from_disc` maps onto it."""

    semi_axes_mm: tuple[Length, Length]
    squareness: float = Field(2, ge=1.5, le=6)
    height_mm: float = Field(gt=0, le=1000)

    @property
    def pixel_mm(self) -> float:
        return 2 * _FIELD_OF_VIEW * max(self.semi_axes_mm) / IMAGE_SIZE

    def from_disc(self, points: np.ndarray) -> np.ndarray:
        shaped = points / self._norm(np.exp(1j * np.angle(points)))
        return self.semi_axes_mm[0] * shaped.real + 1j * self.semi_axes_mm[1] * shaped.imag

    def to_disc(self, points_mm: np.ndarray) -> np.ndarray:
        shaped = points_mm.real / self.semi_axes_mm[0] + 1j * points_mm.imag / self.semi_axes_mm[1]
        return self._norm(shaped) * np.exp(1j * np.angle(shaped))

    def _norm(self, points: np.ndarray) -> np.ndarray:
        power = self.squareness
        return (np.abs(points.real) ** power + np.abs(points.imag) ** power) ** (1 / power)

    @cache  # noqa: B019  (outlines are few and small)
    def pixel_centres(self) -> np.ndarray:
        """(64, 64) points x + iy in mm; row 0 is the top."""
        steps = (np.arange(IMAGE_SIZE) - (IMAGE_SIZE - 1) / 2) * self.pixel_mm
        return steps - 1j * steps[:, None]

    @cache  # noqa: B019
    def mask(self) -> np.ndarray:
        """The pixels whose centre is inside. Methods give a value for each, in row-major order."""
        return np.abs(self.to_disc(self.pixel_centres())) < 1

    def to_images(self, pixels: np.ndarray) -> np.ndarray:
        """Lay (..., inside) values out as (..., 64, 64) images, NaN outside."""
        images = np.full((*pixels.shape[:-1], IMAGE_SIZE, IMAGE_SIZE), np.nan, np.float32)
        images[..., self.mask()] = pixels
        return images


class Electrodes(Section):
    count: int = Field(ge=8, le=64)
    coverage: float = Field(ge=0.05, le=0.95)
    first_deg: float = 0
    clockwise: bool = True

    def turns(self) -> np.ndarray:
        """Each electrode's centre, as the share of the way round the outline, clockwise from the top."""
        return self.first_deg / 360 + np.arange(self.count) / self.count * (1 if self.clockwise else -1)
