"""Waveforms and the figures of the last breath."""

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from app.lungs.history import WAVEFORM_S
from app.lungs.measures import MEASURES
from app.lungs.watcher import LungWatcher
from app.pipeline.session import Session
from app.window import theme
from app.window.widgets import Part, column, label, panel, picker, plot, row
from models.lungs.measures import LAYERS, QUADRANTS, REGIONS, SIDES

_GROUPS = {"Sides": SIDES, "Layers": LAYERS, "Quadrants": QUADRANTS}
_FIGURES = {
    "Tidal variation": ("tidal_variation",),
    "End-expiratory change": ("end_expiratory_change_percent",),
    "Centre, dorsal / left": ("centre_dorsal_percent", "centre_left_percent"),
    "Inhomogeneity": ("inhomogeneity",),
    "Silent, ventral / dorsal": ("silent_ventral_percent", "silent_dorsal_percent"),
    "Delay spread": ("delay_spread_percent",),
}


def _beside(*parts: Part) -> QWidget:
    """The figures next to a waveform. Their text never changes the width, so that time axes line up."""
    box = QWidget()
    box.setLayout(column(*parts, spacing=0))
    box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return box


class LivePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.rate, self._limits = label("–", "huge"), label(role="caption")
        self.rate.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._global = plot(bottom=True)
        self._regional = plot()
        self._auxiliary = plot()
        for each in self._global, self._regional, self._auxiliary:
            each.setRange(xRange=(-WAVEFORM_S, 0), yRange=(0, 1), padding=0.01)
        self._global.getAxis("bottom").setTicks([[(-each, f"−{each} s") for each in (25, 20, 15, 10, 5)]])
        self.waveform = self._global.plot(pen=theme.ACCENT, fillLevel=0, brush="#6cb2ff28", connect="finite")
        self._lanes = [self._regional.plot(pen=theme.TEXT, connect="finite") for _ in range(4)]
        self._extra = self._auxiliary.plot(pen=theme.VIOLET, connect="finite")

        self.group = picker(_GROUPS, lambda: None)
        self._shares = [(label(role="caption", elastic=True), label(role="value", elastic=True)) for _ in range(4)]
        self._share_boxes = [QWidget() for _ in range(4)]
        for box, (name, value) in zip(self._share_boxes, self._shares, strict=True):
            box.setLayout(row((name, 5), (value, 4), spacing=2))
        channels = session.source.device.auxiliary
        self._units = [channel.unit for channel in channels]
        self._channel = picker([each.name.replace("_", " ").capitalize() for each in channels], lambda: None)
        self._reading = label(role="value", elastic=True)

        self.figures = {title: label("–", "value", elastic=True) for title in _FIGURES}
        grid = QGridLayout()
        for index, (title, value) in enumerate(self.figures.items()):
            grid.addLayout(column(label(title, "caption", elastic=True), value, spacing=0), *divmod(index, 3))
        self._limits.setAlignment(Qt.AlignmentFlag.AlignRight)
        breathing = panel(
            row(
                (column(label("Breathing", "caption"), (self._global, 1), spacing=0), 7),
                (_beside(label("Rate, /min", "caption"), self.rate, self._limits, None), 3),
            )
        )
        regions = panel(row((self._regional, 7), (_beside(self.group, *((box, 1) for box in self._share_boxes)), 3)))
        auxiliary = panel(row((self._auxiliary, 7), (_beside(self._channel, self._reading), 3)))
        self.setLayout(column((breathing, 5), (regions, 5), (auxiliary, 2), panel(grid)))
        auxiliary.setVisible(bool(channels))

    def draw(self, watcher: LungWatcher, doubted: bool, frozen: bool) -> None:
        limits = watcher.limits
        rate = None if doubted else watcher.breathing.rate_per_min
        current = not doubted and not watcher.breathing.paused
        measures, breath = (watcher.measures, watcher.breath) if current else ({}, None)
        self.rate.setText(f"{rate:.0f}" if rate else "–")
        self._limits.setText(f"limits {limits.rate_low:g}–{limits.rate_high:g}")
        for title, names in _FIGURES.items():
            values = " / ".join(MEASURES[name].format(measures.get(name, np.nan)) for name in names)
            self.figures[title].setText(f"{values} {MEASURES[names[0]].unit.removesuffix(' of tidal')}")
        regions = _GROUPS[self.group.currentText()]
        for index, (box, (name, value)) in enumerate(zip(self._share_boxes, self._shares, strict=True)):
            box.setVisible(index < len(regions))
            if index < len(regions):
                name.setText(regions[index].capitalize().replace(" r", "\nr").replace(" l", "\nl"))
                value.setText(f"{breath.shares[regions[index]]:z.0%}" if breath else "–")
        if not frozen:
            self._draw_waves(watcher, regions)

    def _draw_waves(self, watcher: LungWatcher, regions: tuple[str, ...]) -> None:
        points = list(watcher.history.waveform)
        levels = np.array([point.levels for point in points])
        if not np.isfinite(levels).any():
            for curve in self.waveform, self._extra, *self._lanes:
                curve.clear()
            return
        times = np.array([point.time_s for point in points]) - self._session.analysis.alarms.now
        levels = (levels - np.nanmin(levels, axis=0)) * np.array([point.extents for point in points])
        # The scale never falls so far that noise would look like breathing.
        least = max(4 * watcher.imager.floor, watcher.ventilation.detector.usual_swing)
        self.waveform.setData(times, 0.04 + 0.92 * levels[:, 0] / max(least, np.nanmax(levels[:, 0])))
        waves = levels[:, [1 + REGIONS.index(region) for region in regions]]
        waves = (0.85 * waves / max(least / len(regions), np.nanmax(waves)) + np.arange(len(regions))[::-1]) / (
            len(regions) + 0.5
        )
        for index, lane in enumerate(self._lanes):
            lane.setData(*((times, waves[:, index]) if index < len(regions) else ()))
        if self._units:
            values = np.array([point.auxiliary[self._channel.currentIndex()] for point in points])
            if (known := values[np.isfinite(values)]).size:
                self._extra.setData(
                    times, 0.05 + 0.9 * (values - known.min()) / max(np.ptp(known), 0.2 * np.abs(known).max(), 1e-9)
                )
                recent = known[-len(known) // 3 :]
                self._reading.setText(
                    f"{recent.max():.3g}/{recent.min():.2g} {self._units[self._channel.currentIndex()]}"
                )
