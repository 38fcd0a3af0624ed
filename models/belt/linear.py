"""Methods that take the readings to be linear in the image: LBP, TPINV and Landweber."""

import numpy as np

from models.belt.pairs import usable_pairs
from models.belt.solver import BeltSolver
from models.profiles.belt import BeltProfile

# The two calibration media, as εr − jσ. They bracket lung tissue: between the paper's empty and
# conducting sensor, the readings are so far from linear that no lung shows.
LOW, HIGH = 25 - 0.2j, 50 - 0.45j


class Normalised:
    """Readings and sensitivities on a scale from 0, a sensor full of `LOW`, to 1, one full of `HIGH`."""

    def __init__(self, profile: BeltProfile) -> None:
        self._electrodes = profile.electrodes.count
        solver = BeltSolver(profile)
        low, high = (complex(each.real, each.imag * profile.loss_per_siemens) for each in (LOW, HIGH))
        uniform = np.ones(profile.outline.mask().sum(), np.complex64)
        self._low, jacobian = solver.linearise(low * uniform)
        self._span = (
            usable_pairs(solver.readings(lambda points: np.full_like(points, high)), self._electrodes)[0] - self._low
        )
        self.sensitivity = jacobian * ((high - low) / self._span)[:, None]

    def readings(self, whole: np.ndarray) -> np.ndarray:
        pairs, missing, _ = usable_pairs(whole, self._electrodes)
        normalised = (pairs - self._low) / self._span
        present = np.where(missing, 0, normalised).sum(axis=1) / np.maximum(1, (~missing).sum(axis=1), dtype=np.float32)
        return np.where(missing, present[:, None], normalised)

    @staticmethod
    def conductivity(fill: np.ndarray) -> dict[str, np.ndarray]:
        return {"conductivity": -(LOW.imag + fill * (HIGH - LOW).imag)}

    def weighted(self) -> tuple[np.ndarray, np.ndarray]:
        """The sensitivity with its columns evened out, so that the centre is not smoothed away, and the weights."""
        weights = np.linalg.norm(self.sensitivity, axis=0) ** -0.75
        weights /= np.linalg.norm(self.sensitivity * weights) / np.sqrt(len(self._low), dtype=np.float32)
        return self.sensitivity * weights, weights


class Lbp:
    """Linear back-projection."""

    scale = (0.1, 0.45)

    def __init__(self, profile: BeltProfile) -> None:
        self._normalised = Normalised(profile)
        self._inverse = self._invert()

    def _invert(self) -> np.ndarray:
        sensitivity = self._normalised.sensitivity
        return sensitivity.conj() / np.abs(sensitivity).sum(axis=0)

    def __call__(self, readings: np.ndarray) -> dict[str, np.ndarray]:
        return Normalised.conductivity((self._normalised.readings(readings) @ self._inverse).real)


class Tpinv(Lbp):
    """The Tikhonov-regularised pseudo-inverse."""

    scale = (0.0, 0.7)

    def _invert(self) -> np.ndarray:
        matrix, weights = self._normalised.weighted()
        gram = matrix @ matrix.conj().T
        return np.linalg.solve(gram + 2 * np.eye(len(gram), dtype=np.float32), matrix).conj() * weights


class Landweber:
    """Gradient steps on the misfit, each projected onto conductivities that a body can have."""

    scale = (0.0, 0.7)
    _STEPS = 60

    def __init__(self, profile: BeltProfile) -> None:
        self._normalised = Normalised(profile)
        matrix, self._weights = self._normalised.weighted()
        self._matrix = np.vstack([matrix.real, matrix.imag])
        self._step = 1.5 / np.linalg.eigvalsh(self._matrix @ self._matrix.T)[-1]

    def __call__(self, readings: np.ndarray) -> dict[str, np.ndarray]:
        normalised = self._normalised.readings(readings)
        target = np.hstack([normalised.real, normalised.imag])
        lowest = -LOW.imag / (HIGH - LOW).imag / self._weights
        image = np.zeros((len(target), len(lowest)), np.float32)
        for _ in range(self._STEPS):
            image = np.maximum(image + self._step * (target - image @ self._matrix.T) @ self._matrix, lowest)
        return Normalised.conductivity(image * self._weights)
