"""The recent breaths, and their rate."""

from collections import deque
from statistics import fmean

from models.lungs.ventilation import Breath


class Breathing:
    def __init__(self) -> None:
        self.breaths: deque[Breath] = deque(maxlen=20)
        self.periods: deque[float] = deque(maxlen=6)
        self.rate_per_min: float | None = None
        self.paused = False

    def add(self, breath: Breath) -> float | None:
        """Returns the breath's period, unless that spans an apnoea or a break in the signal."""
        period = None if self.paused else breath.period_s
        self.paused = False
        self.breaths.append(breath)
        if period:
            self.periods.append(period)
            self.rate_per_min = 60 / fmean(self.periods)
        return period

    def pause(self) -> None:
        self.forget()
        self.paused = True

    def forget(self) -> None:
        """The breaths so far no longer speak for the present."""
        self.breaths.clear()
        self.periods.clear()
        self.rate_per_min = None
