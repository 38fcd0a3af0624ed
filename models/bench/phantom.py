"""A slice of breast: elliptical inclusions in a uniform background."""

from dataclasses import dataclass

import numpy as np

from models.bench.scan import PIXELS, Ring
from models.bench.solver import OpticalSolver


@dataclass(frozen=True)
class Inclusion:
    centre: complex  # x + iy in mm, y up
    radius: float
    contrasts: tuple[float, ...]  # of μa and μs′, as multiples of the background
    aspect: float = 1  # of an ellipse with the same area
    tilt: float = 0

    def depth(self, points_mm: np.ndarray) -> np.ndarray:
        """Roughly how far inside each point is, in mm."""
        local = (points_mm - self.centre) * np.exp(-1j * self.tilt)
        return self.radius - np.hypot(local.real / self.aspect**0.5, local.imag * self.aspect**0.5)


@dataclass(frozen=True)
class Phantom:
    ring: Ring
    mua: float
    musp: float
    inclusions: tuple[Inclusion, ...] = ()  # painted in order

    @classmethod
    def from_record(cls, record: np.void) -> Phantom:
        """From a data set. Inclusions are x, y, radius, two contrasts, aspect and tilt; unused ones have no radius."""
        rows = record["inclusions"].tolist()
        inclusions = (
            Inclusion(complex(x, y), radius, (a, s), *shape) for x, y, radius, a, s, *shape in rows if radius > 0
        )
        mua, musp = record["background"].tolist()
        return cls(Ring(*record["ring"].tolist()), mua, musp, tuple(inclusions))

    def paint(self, points_mm: np.ndarray, blur_mm: np.ndarray | float = 1e-9) -> np.ndarray:
        """μa and μs′ at the points, stacked."""
        mua, musp = (np.full(points_mm.shape, float(each)) for each in (self.mua, self.musp))
        for inclusion in self.inclusions:
            share = np.clip(0.5 + inclusion.depth(points_mm) / blur_mm, 0, 1)
            # On an edge absorption adds, and scattering mixes between series and parallel.
            mua += share * (self.mua * inclusion.contrasts[0] - mua)
            musp *= (self.musp * inclusion.contrasts[1] / musp) ** share
        return np.array([mua, musp])

    def images(self) -> np.ndarray:
        return np.where(self.ring.mask, self.paint(PIXELS * self.ring.radii.real), np.nan)

    def readings(self, solver: OpticalSolver) -> np.ndarray:
        if not self.inclusions:
            return solver.readings(self.ring, self.mua, self.musp, self.musp)
        # Edges are blurred over the spacing of the quadrature points, which keeps each inclusion's area.
        spacing = solver.point_spacing * self.ring.radii.real
        mua, musp = self.paint(self.ring.to_mm(solver.points), spacing)
        return solver.readings(self.ring, mua, musp, self.musp)
