"""What is remembered of a patient: recent waveforms, a day of trends, and the steps of a PEEP trial."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from models.lungs.peep import PeepCurves, peep_trial
from models.lungs.resampling import TICK_S
from models.lungs.ventilation import Breath

WAVEFORM_S = 30
TREND_STEP_S = 20
_TREND_S = 24 * 3600
_RECENT_S, _OLD_STEP_S = 1800, 600  # older images are kept only this far apart
_PEEP_SETTLING_S = 3


@dataclass(frozen=True, slots=True)
class WavePoint:
    time_s: float
    levels: np.ndarray  # global, then of each region; NaN at a break
    extents: np.ndarray  # the share of the lung in each
    auxiliary: np.ndarray


@dataclass(frozen=True, slots=True)
class TrendPoint:
    time_s: float
    measures: np.ndarray  # in the order of MEASURES


@dataclass(frozen=True, slots=True)
class Snapshot:
    time_s: float
    tidal_image: np.ndarray
    end_expiratory_image: np.ndarray


@dataclass
class PeepStep:
    start_s: float
    peep: float | None  # typed; otherwise the recorded airway pressure is used
    plateau: float | None
    breaths: deque[Breath] = field(default_factory=lambda: deque(maxlen=5))

    def pressures(self) -> tuple[float, float]:
        low, high = np.median([breath.pressures for breath in self.breaths], axis=0)
        return low if self.peep is None else self.peep, high if self.plateau is None else self.plateau


class History:
    def __init__(self) -> None:
        self.waveform: deque[WavePoint] = deque(maxlen=round(WAVEFORM_S / TICK_S))
        self.trend: deque[TrendPoint] = deque(maxlen=_TREND_S // TREND_STEP_S)
        self._recent: deque[Snapshot] = deque(maxlen=_RECENT_S // TREND_STEP_S)
        self._old: deque[Snapshot] = deque(maxlen=_TREND_S // _OLD_STEP_S)
        self.peep_steps: list[PeepStep] = []
        self.in_peep_trial = False
        self._unsummed: list[tuple[Breath, dict[str, float]]] = []

    def add(self, breath: Breath, measures: dict[str, float]) -> None:
        if self.in_peep_trial and breath.start_s > self.peep_steps[-1].start_s + _PEEP_SETTLING_S:
            self.peep_steps[-1].breaths.append(breath)
        self._unsummed.append((breath, measures))
        if not self.trend or breath.peak_s // TREND_STEP_S != self.trend[-1].time_s // TREND_STEP_S:
            breaths = [each for each, _ in self._unsummed if breath.peak_s - each.peak_s < TREND_STEP_S]
            tidal, resting = np.mean([(each.tidal_image, each.end_expiratory_image) for each in breaths], axis=0)
            recent = [list(each.values()) for _, each in self._unsummed[-len(breaths) :]]
            self._recent.append(Snapshot(breath.peak_s, tidal.astype(np.float16), resting.astype(np.float16)))
            if not self._old or breath.peak_s - self._old[-1].time_s >= _OLD_STEP_S:
                self._old.append(self._recent[-1])
            self.trend.append(TrendPoint(breath.peak_s, np.mean(recent, axis=0)))
            self._unsummed.clear()

    def snapshots(self) -> list[Snapshot]:
        return [*self._old.copy(), *self._recent.copy()]

    def start_peep_step(self, step: PeepStep) -> None:
        self.peep_steps = [*self.peep_steps, step] if self.in_peep_trial else [step]
        self.in_peep_trial = True

    def peep_curves(self) -> PeepCurves:
        """Raises `ValueError`, saying what the trial still lacks."""
        steps = [step for step in self.peep_steps if len(step.breaths) >= 2]
        images = np.array([np.median([each.tidal_image for each in list(step.breaths)], axis=0) for step in steps])
        return peep_trial(images, *np.array([step.pressures() for step in steps]).reshape(-1, 2).T)
