"""Fits the full forward model to each frame, with a new Jacobian at every step."""

import numpy as np
from scipy.linalg import solve

from models.belt.pairs import usable_pairs
from models.belt.solver import BeltSolver
from models.fem.electrode_model import COARSE
from models.profiles.belt import BeltProfile

_START = 20 - 0.15j
_STEPS = 8
_SMOOTHING_PIXELS = 1.5


class LevenbergMarquardt:
    """The unknown is each pixel's log factor on `_START`, so the image stays positive."""

    scale = (0.0, 1.5)

    def __init__(self, profile: BeltProfile) -> None:
        self._solver = BeltSolver(profile, COARSE)
        self._electrodes = profile.electrodes.count
        self._start = complex(_START.real, _START.imag * profile.loss_per_siemens)
        centres = profile.outline.pixel_centres()[profile.outline.mask()] / profile.outline.pixel_mm
        smoothing = np.exp(-0.5 * (np.abs(centres - centres[:, None]) / _SMOOTHING_PIXELS) ** 2)
        self._smoothing = np.where(smoothing > 1e-3, smoothing, 0).astype(np.float32)

    def __call__(self, readings: np.ndarray) -> dict[str, np.ndarray]:
        pairs, missing, _ = usable_pairs(readings, self._electrodes)
        factors = np.array([self._fit(frame, ~absent) for frame, absent in zip(pairs, missing, strict=True)])
        return {"conductivity": -_START.imag * np.exp(factors)}

    def _fit(self, measured: np.ndarray, present: np.ndarray) -> np.ndarray:
        best = trial = np.zeros(len(self._smoothing), np.float32)
        lowest, damping = np.inf, 1.0
        for _ in range(_STEPS if present.any() else 0):
            image = self._start * np.exp(trial)
            predicted, jacobian = self._solver.linearise(image)
            misfit = np.log(measured[present] / predicted[present]).view(np.float32)
            if misfit @ misfit < lowest:
                slopes = jacobian[present] * image / predicted[present, None]
                rows = np.stack([slopes.real, slopes.imag], axis=1).reshape(len(misfit), -1)
                spread = rows @ self._smoothing
                best = trial
                lowest = misfit @ misfit
                residual = misfit
                gram = spread @ rows.T
                damping = damping / 3
            else:
                damping *= 10
            ridge = np.eye(len(gram), dtype=np.float32) * (30 * damping * gram.diagonal().mean())
            trial = np.clip(best + solve(gram + ridge, residual, assume_a="pos") @ spread, -4, 2.5)
        return best
