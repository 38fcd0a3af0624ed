"""How far noise alone swings the filtered waveform, so that it never passes for breathing."""

import math
from collections import deque

import numpy as np

from models.lungs.resampling import TICK_S

# A fourth difference of means of three ticks. It passes the band round 3 Hz, where a chest has little but noise.
_KERNEL = (np.repeat([1, -4, 6, -4, 1], 3) / math.sqrt(3 * 70)).tolist()
_MEMORY_TICKS = round(5 / TICK_S)
_DEVIATIONS = 9  # peak to peak; generous, as interpolating 10 frames a second hides a quarter of that band


class NoiseGauge:
    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=len(_KERNEL))
        self._mean, self._count = 0.0, 0

    def interrupt(self) -> None:
        self._recent.clear()

    def add(self, unfiltered: float) -> None:
        self._recent.append(unfiltered)
        if len(self._recent) == len(_KERNEL):
            self._count = min(self._count + 1, _MEMORY_TICKS)
            self._mean += (abs(math.sumprod(_KERNEL, self._recent)) - self._mean) / self._count

    def swing(self, cutoff_hz: float) -> float:
        deviation = math.sqrt(math.pi / 2) * self._mean
        return _DEVIATIONS * deviation * math.sqrt(2 * cutoff_hz * TICK_S)
