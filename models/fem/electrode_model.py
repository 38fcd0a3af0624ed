"""The complete electrode model: from what is inside a ring of electrodes to their admittance matrix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from models.fem.immersed import INSIDE, Medium, areas_and_gradients, immersed_stiffness, uniform_stiffness
from models.fem.mesh import Resolution, ring_mesh
from models.fem.system import Factors, SymmetricSystem
from models.profiles.parts import Electrodes, Outline

_CIRCLE = 1j * np.exp(-2j * np.pi * np.linspace(0, 1, 1025))  # clockwise from the top
# An edge under an electrode: its two ends, then the electrode. The electrode also gets a leak to ground
# as strong as its contact, which makes the system regular and is subtracted afterwards.
_CONTACT = np.array([[2, 1, -3], [1, 2, -3], [-3, -3, 12]], np.float32) / 6


COARSE = Resolution(256, 0.04, 1.25)
FAST = Resolution(256, 0.03, 1.18)
ACCURATE = Resolution(1024, 0.008, 1.1)


@dataclass(frozen=True)
class Placement:
    """How the body and the belt differ from the profile. Images stay in the profile's coordinates."""

    width: float = 1
    depth: float = 1
    slide: float = 0  # in electrode pitches, clockwise
    bulge: tuple[complex, ...] = ()  # harmonics 2, 3, ... of the outline's radius


NOMINAL = Placement()


def trace(outline: Outline, turns: np.ndarray, placement: Placement = NOMINAL) -> tuple[np.ndarray, ...]:
    """The points at `turns` of arc length round the placed outline: in mm, and on the unit disc."""
    rim = outline.from_disc(_CIRCLE) * (1 + np.polyval([*placement.bulge[::-1], 0, 0], _CIRCLE).real)
    rim = placement.width * rim.real + 1j * placement.depth * rim.imag
    arc = np.r_[0, np.cumsum(np.abs(np.diff(rim)))]
    return tuple(np.interp(turns % 1, arc / arc[-1], curve) for curve in (rim, _CIRCLE))


class ElectrodeModel:
    """Solves div(ε grad u) = 0 with ε du/dν = coupling × (V − u) under each electrode."""

    def __init__(self, outline: Outline, electrodes: Electrodes, resolution: Resolution = FAST) -> None:
        self.outline, self.count = outline, electrodes.count
        self._immersion = 0.6 if resolution == ACCURATE else 0.9  # a fine mesh needs it less
        per_pitch = max(4, round(resolution.rim_nodes / self.count))
        under = int(np.clip(round(per_pitch * electrodes.coverage), 2, per_pitch - 2))
        half = electrodes.coverage / 2
        pitch = np.r_[_crowded(-half, half, under), _crowded(half, 1 - half, per_pitch - under)]
        rim = (electrodes.turns()[0] + (np.arange(self.count)[:, None] + pitch) / self.count).ravel()
        self.mesh = ring_mesh(rim, resolution, self.count, lambda turns: trace(outline, turns)[0])
        first = np.flatnonzero(np.arange(len(rim)) % per_pitch < under)
        self._electrode = (first // per_pitch * (1 if electrodes.clockwise else -1)) % self.count
        self._contacts = np.c_[first, first + 1, len(self.mesh.radius) + self._electrode]
        self._system = SymmetricSystem(self.mesh.triangles, self._contacts, terminals=self.count)

    def admittance(self, body: Medium, coupling: np.ndarray, placement: Placement = NOMINAL) -> np.ndarray:
        """The flux into each electrode for 1 V on each, in a body described on the unit disc."""
        nodes, disc = self._nodes(placement)
        stiffness = immersed_stiffness(nodes, self.mesh.triangles, body, disc, self._immersion)
        factors, leak = self._factorise(nodes, stiffness, coupling)
        return factors.terminal_matrix() - leak

    def fields(self, pixels: np.ndarray, coupling: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For a pixel image: the admittance, and each electrode's field as (triangles, 2, electrodes).

        Fields are scaled so that the dot product of two is the admittance's derivative in that triangle.
        """
        nodes = self._nodes(NOMINAL)[0]
        corners = nodes[self.mesh.triangles]
        stiffness = uniform_stiffness(corners, self.pixel_shares @ pixels)
        factors, leak = self._factorise(nodes, stiffness, coupling)
        loads = np.eye(self._system.size, self.count, self.count - self._system.size, stiffness.dtype)
        solution = factors.solve(loads)
        terminal = np.linalg.inv(solution[-self.count :])
        potentials = solution @ terminal
        area, gradient = areas_and_gradients(corners)
        scaled = np.stack([gradient.real, gradient.imag], axis=1) * np.sqrt(area)[:, None, None]
        return terminal - leak, scaled @ potentials[self.mesh.triangles]

    def sensitivity(self, drive: np.ndarray, sense: np.ndarray) -> np.ndarray:
        """(readings, pixels), from the (triangles, 2, readings) fields that drive and sense each reading."""
        return (self.pixel_shares.T @ (drive[:, 0] * sense[:, 0] + drive[:, 1] * sense[:, 1])).T

    @cached_property
    def pixel_shares(self) -> sparse.csr_array:
        """(triangles, pixels): how much of each triangle lies nearest to each pixel."""
        centres = self.outline.pixel_centres()[self.outline.mask()]
        points = (self._nodes(NOMINAL)[0][self.mesh.triangles] @ INSIDE.T).ravel()
        pixel = KDTree(np.c_[centres.real, centres.imag]).query(np.c_[points.real, points.imag])[1]
        shares = np.full(len(points), 1 / len(INSIDE), np.float32)
        shape = len(self.mesh.triangles), len(centres)
        return sparse.csr_array((shares, (np.arange(len(points)) // len(INSIDE), pixel)), shape)

    def _nodes(self, placement: Placement) -> list[np.ndarray]:
        curves = trace(self.outline, self.mesh.turn + placement.slide / self.count, placement)
        return [(self.mesh.radius * curve).astype(np.complex64) for curve in curves]

    def _factorise(self, nodes: np.ndarray, stiffness: np.ndarray, coupling: np.ndarray) -> tuple[Factors, np.ndarray]:
        length = np.abs(nodes[self._contacts[:, 0]] - nodes[self._contacts[:, 1]])
        contact = length * coupling[self._electrode]
        factors = self._system.factorise(stiffness, (contact[:, None, None] * _CONTACT).astype(stiffness.dtype))
        return factors, np.diag(np.bincount(self._electrode, contact).astype(np.float32))


def _crowded(start: float, end: float, count: int) -> np.ndarray:
    """Points from `start` towards `end`, closer near both: the field is sharpest at an electrode's edge."""
    even = np.arange(count) / count
    return start + (end - start) * (even - 0.08 * np.sin(2 * np.pi * even))
