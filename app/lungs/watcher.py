"""Follows one patient: check the signal, then measure, then judge."""

from collections.abc import Callable
from typing import Any

import numpy as np

from app.alarms import rules
from app.alarms.engine import AlarmEngine
from app.alarms.limits import Limits
from app.alarms.rules.signs import Signs
from app.instruments.interface import Log, Result
from app.lungs.breathing import Breathing
from app.lungs.findings import Findings
from app.lungs.history import History, PeepStep, WavePoint
from app.lungs.imager import LungImager
from app.lungs.measures import measures_of
from app.lungs.signal import SignalCheck
from drivers.frames import Event, Frame
from drivers.recording.writer import OVERVIEW
from models.lungs.resampling import TICK_S, Resampler
from models.lungs.ventilation import Breath, Ventilation

PRESSURE = "airway_pressure"
_LONGEST_BRIDGE_S = 0.6  # shorter runs of lost or unusable frames are interpolated over


class LungWatcher:
    def __init__(self, imager: LungImager, alarms: AlarmEngine, log: Log) -> None:
        self.imager, self._alarms, self._log = imager, alarms, log
        self.signal = SignalCheck(imager.electrodes.count)
        self.limits, self.findings, self.breathing = Limits(), Findings(), Breathing()
        self.ventilation = Ventilation(imager.outline.mask(), imager.floor, imager.anatomical, _cutoff_hz(self.limits))
        self.history = History()
        self.latest: Result | None = None
        self.breath: Breath | None = None
        self.measures: dict[str, float] = {}
        self.on_breath: Callable[[Breath, dict[str, float]], None] | None = None
        self._pixels = int(imager.outline.mask().sum())
        self._resampler: Resampler | None = None
        self._reference: Breath | None = None
        self._auxiliary: list[str] = []
        self._last_s = self._admitted_s = self._step_s = 0.0
        self._breaths = self._periods = 0
        self._period_sum_s = self._tidal_sum = self._left_sum = 0.0

    def set_limits(self, limits: Limits) -> None:
        self.limits = limits
        if _cutoff_hz(limits) != self.ventilation.filter.cutoff_hz:
            self.ventilation.interrupt(_cutoff_hz(limits))

    def watch(self, frames: list[Frame]) -> None:
        seen, signal = self.imager.observe(frames), self.signal
        self._auxiliary = list(frames[0].auxiliary)
        auxiliary = np.array([list(frame.auxiliary.values()) for frame in frames], np.float32)
        parts = seen.aeration, seen.lung, seen.findings, seen.areas, auxiliary
        rows = np.hstack([part for part in parts if part is not None])
        for frame, row, contact, usable in zip(frames, rows, seen.contact, seen.usable.tolist(), strict=True):
            admitted = signal.admit(frame, contact, usable)
            if signal.settling or frame.time_s - self._admitted_s > _LONGEST_BRIDGE_S + 2 * self._step_s:
                self._interrupt()
            self._step_s, self._last_s = frame.time_s - self._last_s, frame.time_s
            verdicts = signal.verdicts() | {"unreliable_image": not signal.reliable or self.findings.undecided}
            self._alarms.update(frame.time_s, verdicts)
            if admitted:
                self._admitted_s = frame.time_s
                self._resampler = self._resampler or Resampler()
                for tick in self._resampler.add(frame.time_s, row):
                    self._tick(*tick)
        doubt = "The signal is frozen" if signal.frozen else "" if signal.reliable else seen.doubt
        self.latest = Result(frames[-1], seen.newest, doubt)

    def notice(self, event: Event) -> None:
        match event.kind:
            case "silence" | "restart":
                self._interrupt()
            case "reference":
                self._reference = self.breath
            case "peep_step":
                self.history.start_peep_step(
                    PeepStep(event.time_s, event.detail.get("peep"), event.detail.get("plateau"))
                )
            case "peep_end":
                self.history.in_peep_trial = False

    def summary(self) -> dict[str, Any]:
        return {
            "breaths": self._breaths,
            "rate_per_min": round(60 * self._periods / self._period_sum_s, 2) if self._periods else None,
            "left_share": round(self._left_sum / self._tidal_sum, 3) if self._breaths else None,
        }

    def _tick(self, time_s: float, row: np.ndarray) -> None:
        aeration, rest = row[: self._pixels], row[self._pixels :]
        lung = np.ones_like(aeration)
        if self.imager.anatomical:
            lung, rest = rest[: self._pixels], rest[self._pixels :]
            self.findings.add(probabilities=rest[:4], areas=rest[4:8])
            rest = rest[8:]
        pressure = float(rest[self._auxiliary.index(PRESSURE)]) if PRESSURE in self._auxiliary else np.nan
        if breath := self.ventilation.add(time_s, aeration, lung, pressure):
            self._add_breath(breath)
        self._judge(time_s)
        levels = self.ventilation.levels.copy()
        self.history.waveform.append(WavePoint(time_s, levels, self.ventilation.extents, rest.copy()))
        if round(time_s / TICK_S) % 4 == 0:
            self._log(Event(time_s, OVERVIEW, {"value": float(levels[0])}))

    def _judge(self, time_s: float) -> None:
        breathing, still_s = self.breathing, self.ventilation.detector.still_s
        if still_s >= self.limits.apnoea:
            breathing.pause()
        recent = breathing.paused, breathing.breaths, breathing.periods
        self._alarms.update(time_s, rules.judge(Signs(self.limits, still_s, *recent, self.findings.present)))

    def _add_breath(self, breath: Breath) -> None:
        if period := self.breathing.add(breath):
            self._periods += 1
            self._period_sum_s += period
            self._reference = self._reference or breath
        self._breaths += 1
        self._tidal_sum += breath.tidal_variation
        self._left_sum += breath.tidal_variation * breath.shares["left"]
        areas = self.findings.areas if self.imager.anatomical else None
        self.breath = breath
        self.measures = measures_of(breath, self.breathing.rate_per_min, self._reference or breath, areas)
        self.history.add(breath, self.measures)
        if self.on_breath:
            self.on_breath(breath, self.measures)

    def _interrupt(self) -> None:
        """Lung alarms keep their state until there is a signal to judge them by."""
        if self._resampler:
            self._resampler = self.findings.probabilities = None
            self.ventilation.interrupt()
            self.breathing.forget()
            self._alarms.update(self._last_s, dict.fromkeys(rules.PHYSIOLOGICAL))
            self.breath, self.measures = None, {}
            blank = np.full_like(self.ventilation.levels, np.nan)
            self.history.waveform.append(WavePoint(self._last_s, blank, blank, np.full(len(self._auxiliary), np.nan)))
            self._log(Event(self._last_s, OVERVIEW, {"value": None}))


def _cutoff_hz(limits: Limits) -> float:
    """Below the heartbeat, and above the fastest breathing that raises no alarm."""
    return max(0.8, 1.2 * limits.rate_high / 60)
