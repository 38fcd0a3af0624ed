"""Follows the bench's scans."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from app.alarms.engine import AlarmEngine
from app.alarms.limits import Limits
from app.instruments.interface import Images, Log, Result
from drivers.frames import Event, Frame
from drivers.recording.writer import OVERVIEW
from models.bench.reading import Finding, find_inclusions
from models.bench.scan import DETECTOR, POSITIONS, SOURCE, Ring


def maps_of(images: Images) -> np.ndarray:
    return np.array([images["mua"][0], images["musp"][0]])


@dataclass(frozen=True)
class Examination(Result):
    ring: Ring
    readings: np.ndarray  # calibrated
    weights: np.ndarray

    def dark_fibres(self) -> np.ndarray:
        """Those that sent, or caught, no light at all."""
        sent, caught = (np.bincount(ends, self.weights, POSITIONS) for ends in (SOURCE, DETECTOR))
        return np.flatnonzero(np.minimum(sent, caught) < 0.1)

    def findings(self) -> list[Finding]:
        return [] if self.doubt else find_inclusions(maps_of(self.images), self.ring)


class BreastWatcher:
    def __init__(self, examine: Callable[[Frame], Examination], alarms: AlarmEngine, log: Log) -> None:
        self._examine, self._alarms, self._log = examine, alarms, log
        self.latest: Examination | None = None
        self._stalled = False

    def watch(self, frames: list[Frame]) -> None:
        for frame in frames:
            self.latest = latest = self._examine(frame)
            self._alarms.update(
                frame.time_s, {"no_signal": False, "unreliable_image": bool(latest.doubt)}, at_once=True
            )
            self._log(Event(frame.time_s, OVERVIEW, {"value": float(np.nanmax(latest.images["mua"]))}))

    def notice(self, event: Event) -> None:
        if event.kind == "status" and (self._stalled or event.detail["state"] == "stalled"):
            self._stalled = event.detail["state"] == "stalled"
            self._alarms.update(event.time_s, {"no_signal": self._stalled})

    def set_limits(self, limits: Limits) -> None:
        """The bench has none."""

    def summary(self) -> dict[str, Any]:
        findings = self.latest.findings() if self.latest else []
        return {
            "inclusions": [
                {
                    "x_mm": round(each.centre.real, 1),
                    "y_mm": round(each.centre.imag, 1),
                    "diameter_mm": round(each.diameter_mm, 1),
                    "mua_contrast": round(each.contrasts[0], 2),
                    "musp_contrast": round(each.contrasts[1], 2),
                    "text": str(each),
                }
                for each in findings
            ]
        }
