"""Breathing and the heartbeat, moment by moment."""

import math

import numpy as np

from simulator.belt.scenarios import PEEP_STEP_S, Scenario

_INSPIRATION = 0.4  # of a breath
_BEST_PEEP = 12


class Vitals:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self.rate_per_min = rng.uniform(12, 18)
        self._pulse_per_min = rng.uniform(60, 95)
        self._resting = rng.uniform(0.15, 0.3)
        self._depth = rng.uniform(0.35, 0.55)
        self._breath_phase, self._beat_phase = 0.0, rng.random()
        self._pace, self._size, self._cough_s = 1.0, 1.0, math.inf
        self._depths, self._peep = np.ones(2), 5.0
        self.pressure = 0.0  # cmH2O

    def advance(self, seconds: float, scenario: Scenario, elapsed_s: float) -> tuple[float, float, float, float]:
        """Each lung's inflation, how much more of it is ventral than dorsal, and the heart's contraction."""
        self._breath_phase += seconds * self._pace * (scenario.rate_per_min or self.rate_per_min) / 60
        if self._breath_phase >= 1:
            self._breath_phase %= 1
            spread = 0.25 if scenario.irregular else 0 if scenario.peep_steps else 0.015
            self._pace, self._size = np.exp(spread * np.clip(self._rng.normal(size=2), -2, 2))
        self._beat_phase += seconds * self._pulse_per_min / 60
        self._cough_s = 0 if scenario.coughing and self._rng.random() < seconds / 10 else self._cough_s + seconds

        steps = scenario.peep_steps
        peep = steps[int(elapsed_s / PEEP_STEP_S) % len(steps)] if steps else 5
        follow = 1 - math.exp(-seconds / 0.25)
        self._peep += follow * (peep - self._peep)
        self._depths += follow * (scenario.depths - self._depths)

        phase = self._breath_phase
        rise = phase / _INSPIRATION if phase < _INSPIRATION else 1 + (phase - _INSPIRATION) / (1 - _INSPIRATION)
        breath = self._size * math.sin(math.pi / 2 * rise) ** 2
        self.pressure = self._peep + 12 * breath * self._depths.max()
        # Above its best PEEP a lung stiffens at the front; below it, the back collapses.
        excess = (self._peep - _BEST_PEEP) / 8 if steps else 0
        tidal = self._depth * breath * (1 - 0.4 * excess**2)
        beat = math.sin(math.pi * self._beat_phase) ** 2
        cough = 0.3 * math.sin(math.pi * self._cough_s / 0.5) if self._cough_s < 0.5 else 0
        right, left = self._resting + 0.012 * (self._peep - 5) - 0.02 * beat - cough + tidal * self._depths
        return right, left, -0.8 * excess * tidal, beat
