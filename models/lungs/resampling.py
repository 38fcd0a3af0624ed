"""From frames at any rate to an even 20 ticks a second, so that no measure depends on the frame rate."""

from collections.abc import Iterator

import numpy as np

TICK_S = 0.05


class Resampler:
    """Averages frames that share a tick, and interpolates ticks that have none."""

    def __init__(self) -> None:
        self._tick, self._count, self._sum = 0, 0, np.zeros(0)
        self._done: tuple[int, np.ndarray] | None = None

    def add(self, time_s: float, values: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
        """The ticks that this frame completes."""
        tick = int(time_s / TICK_S + 1e-4)
        if self._count and tick == self._tick:
            self._sum += values
            self._count += 1
            return
        if self._count:
            mean = self._sum / self._count
            since, before = self._done or (self._tick - 1, mean)
            for each in range(since + 1, self._tick):
                yield each * TICK_S, before + (mean - before) * ((each - since) / (self._tick - since))
            yield self._tick * TICK_S, mean
            self._done = self._tick, mean
        self._tick, self._count, self._sum = tick, 1, values.copy()


class LowPass:
    """A causal fourth-order Butterworth filter for many signals at once, at one tick a call."""

    def __init__(self, cutoff_hz: float) -> None:
        from scipy.signal import butter, tf2ss

        self.cutoff_hz, self.delay_s = cutoff_hz, 0.42 / cutoff_hz
        a, b, c, d = tf2ss(*butter(4, cutoff_hz, fs=1 / TICK_S))
        self._step = np.block([[a, b], [c, d]])
        self._at_rest = np.r_[np.linalg.solve(np.eye(4) - a, b), [[1]]]
        self._state: np.ndarray | None = None

    def __call__(self, values: np.ndarray) -> np.ndarray:
        if self._state is None:
            self._state = self._at_rest * values
        self._state[-1] = values
        self._state = self._step @ self._state
        return self._state[-1].astype(np.float32)
