"""The uniform medium that best explains a scan."""

from dataclasses import dataclass

import numpy as np

from models.bench.scan import Ring, in_noise_units, log_ratio, profile_of
from models.bench.solver import COARSE, FAST, optical_solver
from models.fem.mesh import Resolution

_BOUNDS = np.log([[5e-4, 0.1], [0.2, 10]])


@dataclass(frozen=True)
class UniformFit:
    mua: float
    musp: float
    readings: np.ndarray


def fit_uniform(
    refractive_index: float,
    ring: Ring,
    readings: np.ndarray,
    weights: np.ndarray,
    start: tuple[float, float] | None = None,
    free_gain: bool = False,
    resolution: Resolution = FAST,
    steps: int = 5,
) -> UniformFit:
    """With `free_gain`, for raw readings, one amplitude and one phase offset are free as well."""
    logs = np.log(start or _first_guess(ring, readings, weights))

    def model(logs: np.ndarray, mesh: Resolution = resolution) -> np.ndarray:
        mua, musp = np.exp(logs)
        return optical_solver(refractive_index, mesh).readings(ring, mua, musp, musp)

    def centred(values: np.ndarray) -> np.ndarray:
        return values - free_gain * np.average(values, weights=weights**2 + 1e-12, axis=0)

    modelled = model(logs)
    for step in range(steps):
        if step % 3 == 0:  # the slopes change slowly
            here, *beside = (model(logs + 0.01 * unit, COARSE) for unit in np.eye(3, 2, -1))
            slopes = centred(np.log(np.array(beside) / here).T / 0.01)
        gain = np.exp(1j * np.angle(weights @ np.exp(1j * log_ratio(readings, modelled).imag))) if free_gain else 1
        residual = in_noise_units(centred(log_ratio(readings, gain * modelled)), weights)
        rows = in_noise_units(slopes, weights)
        change = np.linalg.solve(rows.T @ rows + 10 * np.eye(2), rows.T @ residual)
        logs = np.clip(logs + change / max(1, np.abs(change).max() / 0.7), *_BOUNDS)
        modelled = model(logs)
        if np.abs(change).max() < 3e-3:
            break
    mua, musp = np.exp(logs).tolist()
    return UniformFit(mua, musp, modelled)


def _first_guess(ring: Ring, readings: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """From how amplitude and lag grow over the nearest fibres, as in an endless medium."""
    logs = profile_of(readings[None], weights[None])[0][0]
    chords = (ring.radii.real + ring.radii.imag) * np.sin(np.pi * np.array([1, 2]) / 16)
    slope = (logs[1] - logs[0] + 1.1 * np.log(chords[1] / chords[0])) / np.diff(chords)[0]
    decay = np.clip(-slope.real, 0.06, 0.55)  # the root of 3 μa μs′
    lag = slope.imag * 2.14e5 / (np.pi * 3 * max(ring.frequency_mhz, 1e-3)) * decay  # μs′, if it can be told
    musp = float(np.clip(lag, 0.5, 3)) if ring.frequency_mhz >= 10 else 1.2
    return float(decay**2 / 3 / musp), musp
