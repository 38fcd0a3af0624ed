"""Tank-net's front end: from whichever readings there are to the likeliest change of the resistance matrix."""

from functools import lru_cache

import numpy as np

from models.galvanic.solver import GalvanicSolver
from models.profiles.galvanic import GalvanicProfile

# Expected errors, as shares of the water's median reading.
_READING_ERROR, _NOISY_ERROR, _DRIVEN_ERROR = 0.007, 0.04, 10


class TankFeatures:
    """Readings are (..., drives, senses). `modes` are the changes that objects make, each at its usual size."""

    def __init__(self, profile: GalvanicProfile, modes: np.ndarray) -> None:
        self.drives, self.senses = profile.pairs()
        self.resistance = GalvanicSolver(profile).resistance(lambda disc: np.ones(disc.shape))
        self.water = self.drives @ self.resistance @ self.senses.T
        self.unit = float(np.median(np.abs(self.water)))
        self.noisy = np.isin(np.arange(profile.electrodes.count) + 1, profile.electrodes.noisy)
        self._modes = (self.drives @ modes @ self.senses.T).transpose(1, 2, 0) / self.unit
        self._estimator = lru_cache(64)(self._make_estimator)

    def scaled(self, readings: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """The change in Ω at 1 S/m. All drives are taken to be equally strong, as KTC2023's prove to be."""
        sound = (np.abs(self.drives) + self.noisy) @ np.abs(self.senses.T) == 0
        weights = self.water * (sound & np.isfinite(reference))
        return (readings - reference) * (np.vdot(weights, self.water) / np.vdot(weights, np.nan_to_num(reference)))

    def __call__(self, change: np.ndarray, present: np.ndarray) -> np.ndarray:
        """For (frames, drives, senses) that all have the same readings `present`."""
        weights = np.where(present, change, 0).reshape(len(change), -1) @ self._estimator(present.tobytes())
        lost = 1 - np.abs(self.senses.T) @ present.mean(axis=0) / np.maximum(1, np.abs(self.senses).sum(axis=0))
        return np.hstack([2 * np.arcsinh(weights / 2), np.tile(lost, (len(change), 1))], dtype=np.float32)

    def _make_estimator(self, mask: bytes) -> np.ndarray:
        """A driven electrode's own potential follows its contact, so only the step across it counts."""
        present = np.frombuffer(mask, bool).reshape(self.water.shape)
        doubt = np.where(self.drives, _DRIVEN_ERROR, _NOISY_ERROR * self.noisy) ** 2
        errors = (self.senses * doubt[:, None]) @ self.senses.T
        errors += np.eye(len(self.senses)) * np.where(present, _READING_ERROR**2, 1e12)[:, None]
        weighted = np.linalg.solve(errors, self._modes).reshape(present.size, -1)
        precision = self._modes.reshape(weighted.shape).T @ weighted + np.eye(weighted.shape[1])
        return (np.linalg.solve(precision, weighted.T).T / self.unit).astype(np.float32)
