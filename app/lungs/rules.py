"""When each physiological condition holds."""

from collections import deque
from statistics import fmean, median

import numpy as np

from app.alarms.engine import Verdict
from app.alarms.limits import Limits
from models.belt.tissues import SIDES
from models.lungs.resampling import TICK_S
from models.lungs.ventilation import Breath

FINDING_CONDITIONS = [f"{disease}_{side}" for side in SIDES for disease in ("pneumothorax", "effusion")]
PRESENT, ABSENT = 0.85, 0.5  # probabilities; between the two, a finding is uncertain unless it is large

_LARGE_CM2 = 15
_FINDING_MEMORY_S = np.array([0.4, 1.5, 0.4, 1.5])  # fluid is less urgent, and its probability swings with the breath
_LONGEST_DOUBT_S = 5
_LOSS_WINDOW_S = 7  # the breaths that show a side's loss must span this


class FindingRules:
    """Air and fluid, from the network's probabilities."""

    def __init__(self) -> None:
        self.probabilities: np.ndarray | None = None
        self.areas = np.zeros(4)
        self._doubt_s = 0.0

    def add(self, probabilities: np.ndarray, areas: np.ndarray) -> dict[str, Verdict]:
        if self.probabilities is None:
            self.probabilities, self.areas = probabilities.copy(), areas.copy()
        self.probabilities += TICK_S / _FINDING_MEMORY_S * (probabilities - self.probabilities)
        self.areas += TICK_S * (areas - self.areas)
        verdicts = [
            probability > ABSENT and (probability >= PRESENT or area >= _LARGE_CM2 or None)
            for probability, area in zip(self.probabilities.tolist(), self.areas.tolist(), strict=True)
        ]
        change = TICK_S if None in verdicts else -TICK_S
        self._doubt_s = min(max(0, self._doubt_s + change), 2 * _LONGEST_DOUBT_S)
        return dict(zip(FINDING_CONDITIONS, verdicts, strict=True))

    @property
    def undecided(self) -> bool:
        return self._doubt_s > _LONGEST_DOUBT_S


class BreathingRules:
    """Apnoea, the rate, and each side's share."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.rate_per_min: float | None = None
        self._breaths: deque[Breath] = deque(maxlen=20)
        self._periods: deque[float] = deque(maxlen=6)
        self._verdicts: dict[str, Verdict] = {}
        self.paused = False

    def forget(self) -> None:
        """The breaths so far no longer speak for the present."""
        self._breaths.clear()
        self._periods.clear()
        self.rate_per_min, self._verdicts = None, {}

    def add(self, breath: Breath) -> float | None:
        """Returns the breath's period, unless that spans an apnoea or a break in the signal."""
        period = None if self.paused else breath.period_s
        self.paused = False
        self._breaths.append(breath)
        if period:
            self._periods.append(period)
            self.rate_per_min = 60 / fmean(self._periods)
        self._verdicts = {f"ventilation_loss_{side}": self._lost(side) for side in SIDES}
        if len(self._periods) >= 2:
            periods = list(self._periods)
            self._verdicts["rate_low"] = 60 / min(periods[-2:]) < self.limits.rate_low
            self._verdicts["rate_high"] = 60 / median(periods) > self.limits.rate_high
        return period

    def verdicts(self, still_s: float) -> dict[str, Verdict]:
        apnoea = still_s >= self.limits.apnoea
        if apnoea and not self.paused:
            self.forget()
            self.paused = True
            self._verdicts = {"rate_low": False, "rate_high": False}
        return self._verdicts | {"apnoea": apnoea}

    def _lost(self, side: str) -> Verdict:
        """True once a run of lopsided breaths has gone on long enough; false at the first fair one."""
        first = None
        for breath in reversed(self._breaths):
            if 100 * breath.shares[side] >= self.limits.ventilation_loss:
                break
            first = breath
        last = self._breaths[-1]
        if not first:
            return False
        spanned_s = last.peak_s - first.peak_s + min(last.period_s or 0, 3 * (last.peak_s - last.start_s))
        return spanned_s >= _LOSS_WINDOW_S or None
