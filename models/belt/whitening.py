"""Ringnet's front end: fills in missing readings, measures the noise, and whitens what stands above it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.belt.pairs import logarithm, pair_index

MOST_MISSING = 0.2  # the share of pairs that can be filled in: three electrodes of 32
_FILLING_NOISE = 0.01


@dataclass(frozen=True)
class Whitener:
    """The principal components of a training set's log readings."""

    mean: np.ndarray
    components: np.ndarray  # (log readings, kept)
    variance: np.ndarray

    @classmethod
    def fit(cls, pairs: np.ndarray) -> Whitener:
        logs = logarithm(pairs)
        variance, components = np.linalg.eigh(np.cov(logs.T))
        kept = slice(-1, -1 - min(448, logs.shape[1] // 2), -1)
        arrays = logs.mean(axis=0), components[:, kept], np.maximum(variance[kept], 1e-9)
        return cls(*(np.ascontiguousarray(array, np.float32) for array in arrays))

    def __call__(self, pairs: np.ndarray, missing: np.ndarray, electrodes: int) -> tuple[np.ndarray, np.ndarray]:
        """The network's input, and the RMS of what no body explains: noise, or a fault."""
        logs = logarithm(pairs) - self.mean
        self._fill(logs, missing)
        weights = logs @ self.components
        spare = len(self.mean) - len(self.variance)
        noise = np.sqrt(np.maximum(np.vecdot(logs, logs) - np.vecdot(weights, weights), 1e-4) / spare)[:, None]
        white = np.arcsinh(weights * (np.sqrt(self.variance) / (2 * (self.variance + noise**2)))) * 2
        lost = missing.take(pair_index(electrodes), axis=1).mean(axis=2, dtype=np.float32)
        return np.hstack([white, np.log(noise) + 4.5, 3 * lost]), noise[:, 0]

    def _fill(self, logs: np.ndarray, missing: np.ndarray) -> None:
        """Replace missing values by the most likely ones, given the rest."""
        alike: dict[bytes, list[int]] = {}
        for frame in np.flatnonzero(missing.any(axis=1)).tolist():
            alike.setdefault(missing[frame].tobytes(), []).append(frame)
        for frames in alike.values():
            holes = np.flatnonzero(np.tile(missing[frames[0]], 2))
            logs[np.ix_(frames, holes)] = 0
            if len(holes) <= MOST_MISSING * logs.shape[1]:
                rows = self._precision[holes]
                logs[np.ix_(frames, holes)] = -np.linalg.solve(rows[:, holes], rows @ logs[frames].T).T

    @cached_property
    def _precision(self) -> np.ndarray:
        explained = self.components * (self.variance / (self.variance + _FILLING_NOISE**2))
        return np.eye(len(self.mean)) - explained.astype(float) @ self.components.T
