"""Difference images in one step: from each channel's relative change to the conductivity's."""

from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve

from models.galvanic.sensitivity import Sensitivity

_DAMPING = 1.8
_SMOOTHING = 4  # the cost of a step between neighbours, beside that of a value


class OneStep:
    """One Gauss–Newton step from a uniform body. The prior is smooth, and stiffer where the device sees best."""

    def __init__(self, sensitivity: Sensitivity) -> None:
        self._matrix, self._basis = sensitivity.matrix, sensitivity.basis
        matrix, steps = sensitivity.matrix, sensitivity.steps
        gram = (matrix.T @ matrix).astype(float)
        seen = np.sqrt(gram.diagonal()) / sensitivity.areas
        stiffness = sparse.diags_array(np.sqrt(seen * np.median(seen)) * np.median(sensitivity.areas))
        prior = stiffness @ (sparse.eye_array(len(seen)) + _SMOOTHING * steps.T @ steps) @ stiffness
        inverse = cho_solve(cho_factor(gram + _DAMPING * prior), np.eye(len(gram)), check_finite=False)
        self._inverse = matrix @ inverse.astype(np.float32)
        self._filler = lru_cache(4)(self._make_filler)

    def __call__(self, change: np.ndarray) -> np.ndarray:
        return (self._basis @ self._nodes(change).T).T

    def explain(self, change: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The images, and what they leave of the change."""
        nodes = self._nodes(change)
        return (self._basis @ nodes.T).T, change - nodes @ self._matrix.T

    def _nodes(self, change: np.ndarray) -> np.ndarray:
        """Missing channels take the values that the image itself predicts, which is the same as leaving them out."""
        missing = np.isnan(change)
        nodes = np.where(missing, 0, change) @ self._inverse
        for frame in np.flatnonzero(missing.any(axis=1) & ~missing.all(axis=1)).tolist():
            predicting, filling = self._filler(missing[frame].tobytes())
            nodes[frame] += predicting @ nodes[frame] @ filling
        return nodes

    def _make_filler(self, mask: bytes) -> tuple[np.ndarray, np.ndarray]:
        missing = np.frombuffer(mask, bool)
        rows, inverse = self._matrix[missing], self._inverse[missing]
        if len(rows) <= rows.shape[1]:
            return rows, np.linalg.solve(np.eye(len(rows), dtype=np.float32) - inverse @ rows.T, inverse)
        identity = np.eye(rows.shape[1], dtype=np.float32)
        return identity, np.linalg.inv(identity - rows.T @ inverse) - identity


class Lbp:
    """Linear back-projection, scaled so that a change throughout the body comes out right on average."""

    def __init__(self, sensitivity: Sensitivity) -> None:
        self._basis = sensitivity.basis
        weights = sensitivity.matrix / np.linalg.norm(sensitivity.matrix, axis=1, keepdims=True).clip(1e-12)
        weights = weights / np.abs(weights).sum(axis=0).clip(1e-12)
        self._weights = weights / np.abs(sensitivity.matrix.sum(axis=1) @ weights).mean()

    def __call__(self, change: np.ndarray) -> np.ndarray:
        return (self._basis @ (np.nan_to_num(change) @ self._weights).T).T
