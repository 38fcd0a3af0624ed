"""Refines a network's answer with the forward model, in the few directions in which the network is unsure."""

import numpy as np

from models.bench.reading import sample
from models.bench.scan import Ring, in_noise_units, log_ratio
from models.bench.solver import COARSE, optical_solver

_STEPS = 2
_TRUST = 0.5  # of the fitted change: the readings alone trade size for contrast too freely


def refine(
    views: np.ndarray,
    background: np.ndarray,
    readings: np.ndarray,
    weights: np.ndarray,
    ring: Ring,
    refractive_index: float,
) -> np.ndarray:
    """μa and μs′ from several views' (views, 2, 64, 64) contrasts on a disc."""
    contrast = np.log(views.mean(axis=0))
    down, across = np.gradient(contrast, axis=(1, 2))
    each_alone = np.eye(2)[..., None, None]
    # One standard deviation of: each background, each contrast, the views' disagreement, size and position.
    directions = np.concatenate(
        [
            0.05 * each_alone * np.ones_like(contrast),
            0.25 * each_alone * contrast,
            0.8 * (np.log(views) - contrast),
            0.7 * np.array([np.hypot(down, across), down, across]),
        ]
    )
    start, amounts = contrast + np.log(background)[:, None, None], np.zeros(len(directions))

    coarse, fine = optical_solver(refractive_index, COARSE), optical_solver(refractive_index)
    centres = coarse.points.mean(axis=1)
    values = sample(np.exp(start), centres)
    _, *jacobians = coarse.linearise(ring, values[0, :, None], values[1, :, None], background[1])
    changes = sample(np.concatenate(directions), centres).reshape(len(directions), 2, -1) * values
    slopes = in_noise_units(np.hstack(jacobians) @ changes.reshape(len(directions), -1).T, weights)

    variance = 0.0
    for _ in range(_STEPS):
        mua, musp = sample(np.exp(start + np.tensordot(amounts, directions, 1)), fine.points)
        modelled = fine.readings(ring, mua, musp, background[1] * np.exp(0.05 * amounts[1]))
        residual = in_noise_units(log_ratio(readings, modelled), weights)
        # What no direction can explain is model error, and counts as noise.
        variance = variance or 4 * max(1, np.mean((residual - slopes @ np.linalg.lstsq(slopes, residual)[0]) ** 2))
        curvature = slopes.T @ slopes / variance + np.eye(len(directions))
        amounts = np.clip(amounts + np.linalg.solve(curvature, slopes.T @ residual / variance - amounts), -2.5, 2.5)
    return np.exp(start + _TRUST * np.tensordot(amounts, directions, 1))
