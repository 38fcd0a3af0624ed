"""Air and fluid: the network's probabilities, smoothed and decided."""

import numpy as np

from models.lungs.resampling import TICK_S

_PRESENT, _ABSENT = 0.85, 0.5  # probabilities; between the two, a finding is uncertain
_SMALLEST_CM2, _LARGE_CM2 = 0.5, 15
_MEMORY_S = np.array([0.4, 1.5, 0.4, 1.5])  # fluid is less urgent, and its probability swings with the breath
_LONGEST_DOUBT_S = 5


class Findings:
    def __init__(self) -> None:
        self.probabilities: np.ndarray | None = None
        self.areas = np.zeros(4)
        self.present: list[bool | None] = [None] * 4
        self._doubt_s = 0.0

    def add(self, probabilities: np.ndarray, areas: np.ndarray) -> None:
        if self.probabilities is None:
            self.probabilities, self.areas = probabilities.copy(), areas.copy()
        self.probabilities += TICK_S / _MEMORY_S * (probabilities - self.probabilities)
        self.areas += TICK_S * (areas - self.areas)
        self.present = list(map(_decide, self.probabilities.tolist(), self.areas.tolist(), strict=True))
        change = TICK_S if None in self.present else -TICK_S
        self._doubt_s = min(max(0, self._doubt_s + change), 2 * _LONGEST_DOUBT_S)

    @property
    def undecided(self) -> bool:
        return self._doubt_s > _LONGEST_DOUBT_S


def _decide(probability: float, area_cm2: float) -> bool | None:
    """The image is a second opinion: a large lesion in it is never absent, and one that it lacks is never sure."""
    if area_cm2 >= _LARGE_CM2:
        return probability > _ABSENT / 2 or None
    return probability > _ABSENT and ((probability >= _PRESENT and area_cm2 >= _SMALLEST_CM2) or None)
