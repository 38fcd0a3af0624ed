"""Finds breaths, and the time since the chest last moved, in the global waveform."""

from collections import deque
from dataclasses import dataclass
from statistics import median

from models.lungs.resampling import TICK_S

_SMALLEST_BREATH = 0.25  # of the usual one
_SMALLEST_SWING = 0.15
_SMALLEST_MOVEMENT = 0.3
_RAREST_NOISE = 1.3  # of its usual reach; it takes more than this to end a long stillness
_CLOSEST_PEAKS_S = 0.4
_MOVEMENT_WINDOW_S = 3


@dataclass(frozen=True)
class Inspiration:
    start_s: float
    peak_s: float


class BreathDetector:
    def __init__(self, floor: float) -> None:
        """Swings below `floor` are noise or the heartbeat, however quiet the patient."""
        self._floor = floor
        self._swings: deque[float] = deque(maxlen=9)
        self._recent: deque[float] = deque(maxlen=round(_MOVEMENT_WINDOW_S / TICK_S))
        self.usual_swing, self._last_peak_s = 0.0, -float("inf")
        self.still_s = 0.0  # counts only time with a signal
        self.interrupt()

    def interrupt(self) -> None:
        """The signal broke off: drop the breath in progress."""
        self._valley: tuple[float, float] | None = None
        self._peak: tuple[float, float] | None = None
        self._recent.clear()

    def add(self, time_s: float, value: float, noise: float = 0) -> Inspiration | None:
        """An inspiration, as soon as the fall after it is certain. `noise` is the swing that noise can make."""
        floor = max(self._floor, noise)
        threshold = max(floor, _SMALLEST_SWING * self.usual_swing)
        self._recent.append(value)
        doubt = _RAREST_NOISE * noise if self.still_s > 2 * _MOVEMENT_WINDOW_S else 0
        moving = max(self._recent) - min(self._recent) > max(floor, doubt, _SMALLEST_MOVEMENT * self.usual_swing)
        self.still_s = min(self.still_s + TICK_S, _MOVEMENT_WINDOW_S) if moving else self.still_s + TICK_S

        if not self._peak:
            if not self._valley or value <= self._valley[1] + self._creep(time_s - self._valley[0], threshold):
                self._valley = time_s, value
            elif value > self._valley[1] + threshold:
                self._peak = time_s, value
        elif value > self._peak[1]:
            self._peak = time_s, value
        elif self._valley and value < self._peak[1] - threshold:
            (start_s, low), (peak_s, high) = self._valley, self._peak
            self._valley, self._peak = (time_s, value), None
            self._swings.append(high - low)
            self.usual_swing = median(self._swings)
            if high - low >= _SMALLEST_BREATH * self.usual_swing and peak_s - self._last_peak_s >= _CLOSEST_PEAKS_S:
                self._last_peak_s = peak_s
                return Inspiration(start_s, peak_s)
        return None

    @staticmethod
    def _creep(seconds: float, threshold: float) -> float:
        """A rise this slow belongs to the pause between breaths, so the valley moves along with it."""
        return 0.1 * threshold * seconds
