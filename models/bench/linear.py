"""Reconstruction through the Jacobian: one linear step, or the paper's iterative Tikhonov method."""

import numpy as np
from scipy import sparse
from scipy.linalg import solve

from models.bench.homogeneous import fit_uniform
from models.bench.scan import PIXELS, Ring, in_noise_units, log_ratio, strength
from models.bench.solver import COARSE, optical_solver
from models.profiles.bench import BenchProfile


class Tikhonov:
    """Gauss–Newton steps in the nodal ln μa and ln D from a uniform fit, with damping that falls each step."""

    steps, damping = 5, 2.0

    def __init__(self, profile: BenchProfile) -> None:
        self._profile = profile
        # Unknowns and Jacobians are on a coarse mesh; the misfit comes from a finer one.
        self._solver = optical_solver(profile.refractive_index, COARSE)
        self._fine = optical_solver(profile.refractive_index)
        self._to_fine = self._solver.interpolation(self._fine.points.ravel())
        corners = self._solver.triangles
        rows = np.repeat(np.arange(len(corners)), 3)
        self._averaging = sparse.csr_array((np.full(corners.size, 1 / 3, np.float32), (rows, corners.ravel())))
        # The mesh is graded; this gives each node the weight that it would have on an even one.
        self._evenness = np.tile((self._averaging.T @ self._solver.areas) ** -0.5, 2).astype(np.float32)

    def __call__(self, readings: np.ndarray, ring: Ring) -> np.ndarray:
        """μa and μs′, (2, 64, 64)."""
        solver = self._solver
        weights = strength(readings, self._profile.noise_floor)
        uniform = fit_uniform(self._profile.refractive_index, ring, readings, weights)
        weights = weights * (strength(uniform.readings, self._profile.noise_floor / 30) > 0)  # the rest is noise
        start = np.log([[uniform.mua], [1 / (3 * (uniform.mua + uniform.musp))]])
        best = trial = start + np.zeros(len(solver.nodes))
        lowest, modelled = np.inf, uniform.readings
        for step in range(self.steps + 1):
            if step:
                mua, musp = _coefficients((self._to_fine @ trial.T).T).reshape(2, *self._fine.points.shape)
                modelled = self._fine.readings(ring, mua, musp, uniform.musp)
            residual = in_noise_units(log_ratio(readings, modelled), weights)
            misfit = residual @ residual
            if misfit < lowest:
                best = trial
            if step == self.steps or not 0.6 * len(residual) < misfit < 0.98 * lowest:
                break
            lowest = misfit
            mua, musp = _coefficients((self._averaging @ trial.T).T)[..., None]
            _, absorbing, scattering = solver.linearise(ring, mua, musp, uniform.musp)
            slopes = (
                (absorbing - scattering) * mua.T.astype(np.float32),
                scattering * -(mua + musp).T.astype(np.float32),
            )
            rows = (
                np.hstack([in_noise_units(each @ self._averaging, weights).astype(np.float32) for each in slopes])
                * self._evenness
            )
            trial = best + self._update(rows, residual, self.damping / 10 ** (step / 2.2)).reshape(2, -1)
        return self._images(best, ring)

    def _update(self, rows: np.ndarray, residual: np.ndarray, damping: float) -> np.ndarray:
        gram = (rows @ rows.T).astype(float)
        ridge = damping * gram.diagonal().max() + 1e-6  # one for amplitude and phase, as both are in units of noise
        dual = solve(gram + ridge * np.eye(len(gram)), residual, assume_a="pos")
        return np.clip(dual.astype(np.float32) @ rows * self._evenness, -1.5, 1.5)

    def _images(self, logs: np.ndarray, ring: Ring) -> np.ndarray:
        images = np.full((2, *PIXELS.shape), np.nan, np.float32)
        images[:, ring.mask] = _coefficients((self._solver.interpolation(ring.to_disc(PIXELS[ring.mask])) @ logs.T).T)
        return images


class LinearStep(Tikhonov):
    """A single, heavily damped step: close to a back-projection of the misfit."""

    steps, damping = 1, 0.5


def _coefficients(logs: np.ndarray) -> np.ndarray:
    mua, diffusion = np.exp(logs)
    return np.array([mua, np.maximum(1 / (3 * diffusion) - mua, 0.01)])
