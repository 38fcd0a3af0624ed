"""What happened in a span of a file: its breaths, alarms and events."""

from dataclasses import replace

import numpy as np

from app.alarms.engine import logged_alarms
from app.lungs.watcher import LungWatcher
from app.pipeline.analysis import Analysis
from app.pipeline.excerpt import Excerpt
from drivers.frames import Event
from models.lungs.ventilation import Breath


def events_of(excerpt: Excerpt, notes: bool) -> list[Event]:
    """The span's events other than alarms. Typed text may identify the patient, and leaves only if asked for."""
    return [
        event if notes or event.kind not in ("mark", "note") else replace(event, detail={})
        for event in excerpt.source.events
        if event.kind != "alarm" and excerpt.start_s <= event.time_s < excerpt.end_s
    ]


class Story:
    def __init__(self, excerpt: Excerpt, notes: bool) -> None:
        """Alarms are those raised at the time, if the file has a log."""
        self._start_s = excerpt.start_s
        self.breaths: list[tuple[float, ...]] = []
        self.tidal_sum: np.ndarray | float = 0
        self.analysis = excerpt.analyse({}, self._listen)
        if not self.analysis.watcher.latest or self.analysis.watcher.latest.frame.time_s < excerpt.start_s:
            raise excerpt.empty()
        logged = "limits" in excerpt.source.setup
        alarms = logged_alarms(excerpt.source.events) if logged else self.analysis.alarms.history
        self.alarms = [
            each
            for each in alarms
            if each.start_s < excerpt.end_s and (each.end_s is None or each.end_s >= excerpt.start_s)
        ]
        self.events = events_of(excerpt, notes)

    def _listen(self, analysis: Analysis) -> None:
        if isinstance(analysis.watcher, LungWatcher):
            analysis.watcher.on_breath = self._add

    def _add(self, breath: Breath, measures: dict[str, float]) -> None:
        if breath.peak_s >= self._start_s:
            self.breaths.append((breath.start_s, breath.peak_s, *measures.values()))
            self.tidal_sum = self.tidal_sum + breath.tidal_image
