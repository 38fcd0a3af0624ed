"""Plays a scenario to a patient, for any virtual device."""

import numpy as np

from simulator.belt.patient import Patient
from simulator.belt.scenarios import Scenario

_LEAD_IN_S = 3  # of health, before the scenario that the device was started with


class Script:
    def __init__(self, patient: Patient, first: Scenario) -> None:
        self.patient, self.clock_s = patient, 0.0
        self._upcoming: Scenario | None = first
        if not first.growth_s or first.contents != "chest":
            self.play(first)
        self._readings = patient.advance(0)

    def play(self, scenario: Scenario) -> None:
        self._upcoming = None
        self.patient.play(scenario)

    def advance(self, seconds: float) -> np.ndarray | None:
        """The next frame, or None if the stream has stopped."""
        if self._upcoming and self.clock_s >= _LEAD_IN_S:
            self.play(self._upcoming)
        self.clock_s += seconds
        if self.patient.scenario.stream == "running":
            self._readings = self.patient.advance(seconds)
        return None if self.patient.scenario.stream == "stopped" else self._readings
