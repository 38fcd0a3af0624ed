"""Follows a stream of lung images: the waveforms, and the measures of each breath."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from models.lungs.breaths import BreathDetector, Inspiration
from models.lungs.measures import Geometry, inhomogeneity, ventilated, ventilation_delay
from models.lungs.noise_gauge import NoiseGauge
from models.lungs.resampling import TICK_S, LowPass

_LONGEST_BREATH_S = 30
_SURELY_LUNG = 0.85


@dataclass(frozen=True)
class Breath:
    start_s: float
    peak_s: float
    period_s: float | None  # since the peak before; None after a break in the signal
    tidal_image: np.ndarray
    delay_image: np.ndarray
    end_expiratory_image: np.ndarray
    tidal_variation: float
    end_expiratory: float
    shares: dict[str, float]
    centre: tuple[float, float]
    inhomogeneity: float
    silent_spaces: tuple[float, float] | None
    delay_spread: float
    pressures: tuple[float, float]  # end-expiratory and end-inspiratory; NaN without an airway pressure


@dataclass(frozen=True, slots=True)
class _Tick:
    image: np.ndarray
    lung: np.ndarray
    level: float
    pressure: float


class Ventilation:
    """`anatomical` says that the method knows where the lungs are; otherwise the breath itself shows them."""

    def __init__(self, mask: np.ndarray, floor: float, anatomical: bool, cutoff_hz: float) -> None:
        self.geometry, self._anatomical = Geometry(mask), anatomical
        self._regions = np.vstack([np.ones(mask.sum(), np.float32), self.geometry.regions])
        self.detector, self.filter = BreathDetector(floor), LowPass(cutoff_hz)
        self._noise = NoiseGauge()
        self._ticks: deque[_Tick] = deque(maxlen=round(_LONGEST_BREATH_S / TICK_S))
        self._last_peak_s: float | None = None
        self.levels = np.zeros(len(self._regions), np.float32)  # mean aeration: global, then of each region
        self.extents = np.ones(len(self._regions), np.float32)  # the share of the lung in each

    def interrupt(self, cutoff_hz: float | None = None) -> None:
        """What comes next does not join on to what came before."""
        self.detector.interrupt()
        self._noise.interrupt()
        self.filter = LowPass(cutoff_hz or self.filter.cutoff_hz)
        self._ticks.clear()
        self._last_peak_s = None

    def add(self, time_s: float, image: np.ndarray, lung: np.ndarray, pressure: float = np.nan) -> Breath | None:
        """One tick. `lung` is how surely each pixel is lung."""
        weights = np.square(np.square(lung)) + 1e-6
        extents = self._regions @ weights
        levels = self._regions @ (weights * image) / extents
        self._noise.add(float(levels[0]))
        filtered = self.filter(np.concatenate([levels, image]))
        self.levels = filtered[: len(extents)]
        self.extents = extents / extents[0]
        self._ticks.append(_Tick(filtered[len(extents) :], lung > _SURELY_LUNG, float(self.levels[0]), pressure))
        inspiration = self.detector.add(time_s, self._ticks[-1].level, self._noise.swing(self.filter.cutoff_hz))
        return self._measure(time_s, inspiration) if inspiration else None

    def _measure(self, time_s: float, inspiration: Inspiration) -> Breath | None:
        history = list(self._ticks)
        start, peak = (
            max(0, len(history) - 1 - round((time_s - each) / TICK_S))
            for each in (inspiration.start_s, inspiration.peak_s)
        )
        ticks = history[start : peak + 1]
        lag = round(self.filter.delay_s / TICK_S)
        period = None if self._last_peak_s is None else inspiration.peak_s - self._last_peak_s
        self._last_peak_s = inspiration.peak_s

        change = ticks[-1].image - ticks[0].image
        lung = ticks[0].lung & ticks[-1].lung if self._anatomical else ventilated(change)
        tidal = change * lung
        if tidal.sum() <= 0:
            return None
        moving = ventilated(tidal)
        delay = np.full_like(tidal, np.nan)
        delay[moving] = ventilation_delay(np.array([tick.image[moving] for tick in ticks]))
        pressures = [tick.pressure for tick in history[max(0, start - lag) : peak + 1]]
        return Breath(
            start_s=max(0, inspiration.start_s - self.filter.delay_s),
            peak_s=max(0, inspiration.peak_s - self.filter.delay_s),
            period_s=period,
            tidal_image=tidal,
            delay_image=delay,
            end_expiratory_image=ticks[0].image,
            tidal_variation=ticks[-1].level - ticks[0].level,
            end_expiratory=ticks[0].level,
            shares=self.geometry.shares(tidal),
            centre=self.geometry.centre(tidal),
            inhomogeneity=inhomogeneity(tidal, lung),
            silent_spaces=self.geometry.silent_spaces(tidal, lung) if self._anatomical else None,
            delay_spread=float(delay[moving].std()),
            pressures=(pressures[0], max(pressures)),
        )
