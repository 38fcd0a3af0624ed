"""Frequency-domain diffusion of light in a disc or an ellipse, on quadratic triangles."""

import math
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
import skfem
from scipy import sparse
from scipy.spatial import KDTree

from models.bench.scan import DETECTOR, POSITIONS, SOURCE, Ring
from models.fem.immersed import areas_and_gradients
from models.fem.mesh import Resolution, ring_mesh
from models.fem.system import Factors, SymmetricSystem

LIGHT_MM_PER_US = 299_792.458
_EDGE_MASS = np.array([[4, -1, 2], [-1, 4, 2], [2, 2, 16]]) / 30  # two ends, then the middle


COARSE = Resolution(96, 0.085, 1.12)  # good enough for slopes
FAST = Resolution(160, 0.08, 1.09)
FINE = Resolution(208, 0.07, 1.1)
ACCURATE = Resolution(512, 0.01, 1.1)


@cache
def optical_solver(refractive_index: float, resolution: Resolution = FAST) -> OpticalSolver:
    return OpticalSolver(refractive_index, resolution)


class OpticalSolver:
    """Solves −div(D grad Φ) + (μa − iω/c) Φ = S with a Robin rim; the phase lag is +arg Φ.

    Coefficients are given at `points`, which lie on the unit disc: (triangles, quadrature points).
    """

    def __init__(self, refractive_index: float, resolution: Resolution) -> None:
        index, rim = refractive_index, resolution.rim_nodes
        reflected = ((index - 1) / (index + 1)) ** 2
        cosine = math.sqrt(1 - 1 / index**2)
        self._escape = (1 - cosine**2) / (2 / (1 - reflected) - 1 + cosine**3) / 2
        self._speed = LIGHT_MM_PER_US / index

        rings = ring_mesh(np.arange(rim) / rim, resolution, POSITIONS, _circle)
        self.nodes = rings.radius * _circle(rings.turn)
        self.triangles = rings.triangles
        straight = skfem.MeshTri2.from_mesh(
            skfem.MeshTri(_xy(self.nodes).T.copy(), self.triangles.T.copy(), sort_t=False)
        )
        edges = straight.boundary_facets()
        self._rim = np.c_[straight.facets[:, edges].T, len(self.nodes) + edges]
        places = straight.doflocs.copy()
        places[:, self._rim[:, 2]] /= np.linalg.norm(places[:, self._rim[:, 2]], axis=0)  # curve the rim
        self._basis = basis = skfem.Basis(replace(straight, doflocs=places), skfem.ElementTriP2(), intorder=4)
        self._places = np.array([1, 1j]) @ places
        self._unknowns = basis.element_dofs.T
        self.points = np.tensordot([1, 1j], np.asarray(basis.global_coordinates()), 1)
        self.areas = basis.dx.sum(axis=1)
        self.point_spacing = np.sqrt(basis.dx.mean(axis=1, keepdims=True))
        shapes = np.array([[np.asarray(each[0]), *each[0].grad] for each in basis.basis]).transpose(2, 1, 3, 0)
        # (triangle, value or x or y derivative × point, 36): what each coefficient adds to the element matrix
        products = shapes[..., :, None] * shapes[..., None, :] * basis.dx[:, None, :, None, None]
        self._products = products.reshape(len(shapes), -1, 36)
        self._system = SymmetricSystem(self._unknowns, self._rim)
        self._fibres = np.arange(POSITIONS) * rim // POSITIONS

    def readings(
        self, ring: Ring, mua: np.ndarray | float, musp: np.ndarray | float, background_musp: float
    ) -> np.ndarray:
        symmetric = ring.is_disc and np.ndim(mua) == np.ndim(musp) == 0
        sources = self._sources(ring, background_musp)[:, : 1 if symmetric else POSITIONS]
        at_fibres = self._factorise(ring, mua, musp).solve(sources)[self._fibres]
        return at_fibres[(DETECTOR - SOURCE) % POSITIONS, 0] if symmetric else at_fibres[DETECTOR, SOURCE]

    def linearise(
        self, ring: Ring, mua: np.ndarray | float, musp: np.ndarray | float, background_musp: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The readings, and the (readings, triangles) Jacobians of their logarithm for μa and for μs′."""
        loads = np.hstack([self._sources(ring, background_musp), np.zeros((self._system.size, POSITIONS))])
        loads[self._fibres, POSITIONS + np.arange(POSITIONS)] = 1
        fields = self._factorise(ring, mua, musp).solve(loads)
        readings = fields[self._fibres][DETECTOR, SOURCE]
        scale = np.abs(readings).max() ** -0.5 * 1e6  # single precision will do, clear of underflow
        lit, seen = np.split(
            np.where(np.abs(fields) * scale > 1e-12, fields * scale, 0).astype(np.complex64)[self._unknowns], 2, axis=2
        )
        divisor = (-1 / scale**2 / readings).astype(np.complex64)
        slope = -1 / (3 * np.square(mua + musp))  # of D
        absorbing, scattering = (
            (lit.mT @ (self._elements(ring, absorption, slope).astype(np.complex64) @ seen))
            .reshape(len(lit), -1)
            .take(SOURCE * POSITIONS + DETECTOR, axis=1)
            * divisor
            for absorption in (1, 0)
        )
        return readings, absorbing.T, scattering.T

    def interpolation(self, points: np.ndarray) -> sparse.csr_array:
        """(points, nodes): linear interpolation to points of the unit disc."""
        triangle, shares = self._locate(points)
        corners = self.triangles[triangle].ravel()
        return sparse.csr_array(
            (shares.ravel(), (np.repeat(np.arange(len(points)), 3), corners)), (len(points), len(self.nodes))
        )

    def _factorise(self, ring: Ring, mua: np.ndarray | float, musp: np.ndarray | float) -> Factors:
        inside = self._elements(ring, mua, 1 / (3 * (mua + musp)))
        ends = ring.to_mm(self._places[self._rim])
        length = np.abs(ends[:, :2] - ends[:, 2:]).sum(axis=1)
        rim = (self._escape * length)[:, None, None] * _EDGE_MASS
        lag = math.tau * ring.frequency_mhz / self._speed * ring.radii.real * ring.radii.imag
        return self._system.factorise(inside - 1j * lag * self._mass, rim)

    def _elements(self, ring: Ring, absorption: np.ndarray | float, diffusion: np.ndarray | float) -> np.ndarray:
        a, b = ring.radii.real, ring.radii.imag
        terms = absorption * a * b, diffusion * b / a, diffusion * a / b
        coefficients = np.hstack([np.broadcast_to(term, self.points.shape) for term in terms])
        return (coefficients[:, None] @ self._products).reshape(-1, 6, 6)

    @cached_property
    def _mass(self) -> np.ndarray:
        return self._products[:, : self.points.shape[1]].sum(axis=1).reshape(-1, 6, 6)

    def _sources(self, ring: Ring, musp: float) -> np.ndarray:
        """Unit point sources, one scattering length inside the rim."""
        rim, a, b = self.nodes[self._fibres], ring.radii.real, ring.radii.imag
        normal = rim.real / a + 1j * rim.imag / b
        inward = normal / np.abs(normal) * min(1 / musp, b / 2)
        points = rim - inward.real / a - 1j * inward.imag / b
        triangle, shares = self._locate(points)
        local = shares[:, 1:].T
        for _ in range(3):  # Newton steps, for the triangles with a curved edge
            values, slopes = (
                np.array(each) for each in zip(*(self._basis.elem.lbasis(local, i) for i in range(6)), strict=True)
            )
            places = self._places[self._unknowns[triangle]].T
            miss = points - (values * places).sum(axis=0)
            tangents = (slopes * places[:, None]).sum(axis=0)
            local = local + np.linalg.solve(_xy(tangents.T).mT, _xy(miss)[..., None])[..., 0].T
        loads = np.zeros((self._system.size, POSITIONS), complex)
        loads[self._unknowns[triangle].T, np.arange(POSITIONS)] = values
        return loads

    def _locate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's triangle, and its barycentric coordinates there; just outside the mesh, the nearest."""
        near = self._centres.query(_xy(points), 8)[1]
        corners = self.nodes[self.triangles[near]]
        _, gradient = areas_and_gradients(corners.reshape(-1, 3))
        shares = 1 + (gradient.reshape(corners.shape).conj() * (points[:, None, None] - corners)).real
        best = np.arange(len(points)), shares.min(axis=2).argmax(axis=1)
        return near[best], shares[best]

    @cached_property
    def _centres(self) -> KDTree:
        return KDTree(_xy(self.nodes[self.triangles].mean(axis=1)))


def _circle(turns: np.ndarray) -> np.ndarray:
    return np.exp(2j * np.pi * turns)


def _xy(points: np.ndarray) -> np.ndarray:
    return np.stack([points.real, points.imag], axis=-1)
