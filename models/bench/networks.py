"""The bench's networks as methods."""

import numpy as np

from models.bench.features import facing_features, paper_features
from models.bench.homogeneous import fit_uniform
from models.bench.reading import sample
from models.bench.refinement import refine
from models.bench.scan import DETECTOR, PIXELS, RECIPROCAL, SOURCE, Ring, in_noise_units, log_ratio, strength
from models.bench.solver import optical_solver
from models.network import Network
from models.profiles import of_kind
from models.profiles.bench import BenchProfile

_NUDGES = np.array([0, 0, -1, -1, 1, 1])
_SENSES = np.array([1, -1] * 3)


class DiscNetwork:
    """A network that knows only discs. An oval's scan is first changed into that of a disc with its area."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._profile = of_kind(network.card.profile, BenchProfile)

    def __call__(self, readings: np.ndarray, ring: Ring) -> np.ndarray:
        """μa and μs′, (2, 64, 64)."""
        weights = strength(readings, self._profile.noise_floor)
        index = self._profile.refractive_index
        disc = Ring(2 * (ring.radii.real * ring.radii.imag) ** 0.5, ring.frequency_mhz)
        if not ring.is_disc:
            oval = fit_uniform(index, ring, readings, weights)
            readings = readings * optical_solver(index).readings(disc, oval.mua, oval.musp, oval.musp) / oval.readings
        images = sample(self._solve(readings, weights, disc), ring.to_disc(PIXELS))
        return np.where(ring.mask, images, np.nan).astype(np.float32)

    def _solve(self, readings: np.ndarray, weights: np.ndarray, disc: Ring) -> np.ndarray:
        raise NotImplementedError


class PaperNetwork(DiscNetwork):
    def _solve(self, readings: np.ndarray, weights: np.ndarray, disc: Ring) -> np.ndarray:
        ring = np.array([[disc.diameter_mm, disc.frequency_mhz]])
        result = self.network(paper_features(readings[None], weights[None], ring))
        images = (result["contrast"][0] * result["background"][0, :, None]).reshape(2, *PIXELS.shape)
        return np.where(disc.mask, np.maximum(images, 0), np.nan)


class FacingNetwork(DiscNetwork):
    """Six views of the scan, refined by the physics. If a uniform medium explains the scan, that is the answer."""

    def _solve(self, readings: np.ndarray, weights: np.ndarray, disc: Ring) -> np.ndarray:
        index, ring = self._profile.refractive_index, [disc.diameter_mm, disc.frequency_mhz]
        scans, strengths, rings = (np.tile(each, (len(_NUDGES), 1)) for each in (readings, weights, ring))
        features, turn = facing_features(scans, strengths, rings, _NUDGES, _SENSES)
        axes = np.array([1, 1j]) * np.exp(-1j * turn[:, None])  # where the image's x and y go in each view
        matrices = np.stack([axes.real, _SENSES[:, None] * axes.imag], axis=-1).reshape(-1, 4)
        result = self.network(np.hstack([features, matrices]))
        views, background = result["contrast"].reshape(-1, 2, *PIXELS.shape), result["background"].mean(axis=0)
        if disc.frequency_mhz < 5:  # without a phase, absorption and scattering are easily confused
            views = 1 + 0.8 * (views - 1)
        uniform = fit_uniform(index, disc, readings, weights, tuple(background), steps=3)
        if _is_noise(log_ratio(readings, uniform.readings), weights):
            return np.array([uniform.mua, uniform.musp])[:, None, None] * np.ones(PIXELS.shape)
        if weights.mean() < 0.9:  # much is dark, and there the fast mesh is less exact than the network
            return views.mean(axis=0) * background[:, None, None]
        return refine(views, background, readings, weights, disc, index)


def _is_noise(residual: np.ndarray, weights: np.ndarray) -> bool:
    """An inclusion changes a reading and its reciprocal alike, and noise does not."""
    both = np.minimum(weights, weights[RECIPROCAL]) * (SOURCE < DETECTOR)
    alike, unlike = (in_noise_units(residual + sign * residual[RECIPROCAL], both) for sign in (1, -1))
    return bool(alike @ alike <= (unlike @ unlike + 0.05 * len(unlike)) * (1 + 4.5 / np.sqrt(1 + len(unlike))))
