"""A day of measures, with marks, and two cursors whose images can be compared."""

import numpy as np
import pyqtgraph as pg
from PyQt6.QtWidgets import QWidget

from app.instruments.interface import Scale, round_up
from app.lungs.history import TREND_STEP_S, Snapshot
from app.lungs.measures import MEASURES
from app.lungs.watcher import LungWatcher
from app.summary import clock, describe_event
from app.window import theme
from app.window.lungs.pictures import thorax_rim, tidal_scale
from app.window.slice_view import SliceView
from app.window.widgets import column, label, panel, picker, plot, row
from drivers.frames import Event

_SPANS = {"5 min": 300, "1 h": 3600, "6 h": 6 * 3600, "24 h": 24 * 3600}
_IMAGES = {"Tidal image": "tidal_image", "End-expiratory image": "end_expiratory_image"}


class TrendPanel(QWidget):
    def __init__(self, watcher: LungWatcher) -> None:
        super().__init__()
        self._outline = watcher.imager.outline
        self._snapshots = list[Snapshot]()
        self._drawn = object()
        titles = [f"{each.label}, {each.unit}".rstrip(", ") for each in MEASURES.values()]
        self.span = picker(_SPANS, lambda: None)
        self.kind = picker(_IMAGES, self._compare)
        self._pickers = [picker(titles, lambda: None) for _ in range(2)]
        self._plots = [plot(True, True) for _ in range(2)]
        self._pickers[1].setCurrentIndex(list(MEASURES).index("left_percent"))
        self._curves = [each.plot(pen=theme.ACCENT, connect="finite") for each in self._plots]
        for each in self._plots:
            each.getAxis("bottom").tickStrings = lambda values, *_: [clock(max(0, value)) for value in values]
        self.cursors = [
            pg.InfiniteLine(
                0, movable=True, pen=pg.mkPen(theme.TEXT, width=2), label=name, labelOpts={"position": 0.85}
            )
            for name in "AB"
        ]
        self._following = True  # cursor B keeps to the newest point until it is dragged
        self.cursors[1].sigDragged.connect(lambda: setattr(self, "_following", False))
        for cursor in self.cursors:
            cursor.sigPositionChanged.connect(self._compare)
            self._plots[0].addItem(cursor, ignoreBounds=True)
        self._marks: list[pg.InfiniteLine] = []
        self.images = [SliceView(thorax_rim(watcher.imager, small=True)) for _ in range(3)]
        curves = column(
            row(self._pickers[0], None, self.span),
            (self._plots[0], 1),
            row(self._pickers[1], None),
            (self._plots[1], 1),
            spacing=2,
        )
        images = column(
            row(label("Drag cursors A and B", "caption"), None, self.kind), (row(*self.images, spacing=2), 1)
        )
        self.setLayout(column((panel(curves), 3), (panel(images), 2)))

    def draw(self, watcher: LungWatcher, marks: list[Event]) -> None:
        trend = watcher.history.trend
        state = (
            id(trend[-1]) if trend else None,
            marks[-1:],
            [each.currentIndex() for each in (self.span, *self._pickers)],
        )
        if state == self._drawn:
            return
        self._drawn, self._snapshots, points = state, watcher.history.snapshots(), list(trend)
        times = np.array([point.time_s for point in points])
        span = _SPANS[self.span.currentText()]
        end = max(span, times.max(initial=0))
        joined = np.diff(times, append=np.inf) < 3 * TREND_STEP_S
        for choice, curve, graph in zip(self._pickers, self._curves, self._plots, strict=True):
            values = np.array([point.measures for point in points]).reshape(-1, len(MEASURES))[:, choice.currentIndex()]
            known = np.isfinite(values)
            curve.setData(times[known], values[known], connect=joined[known])
            graph.setRange(
                xRange=(end - span, end), yRange=(values[known].min(initial=0), 1.2 * values[known].max(initial=0.1))
            )
        for line in self._marks:
            self._plots[1].removeItem(line)
        # A line's label is a format string.
        texts = [describe_event(mark).split("  ", 1)[1][:24].replace("{", "{{").replace("}", "}}") for mark in marks]
        style = {"position": 0.15, "color": theme.VIOLET, "anchors": [(0, 0.5), (0, 0.5)]}
        self._marks = [
            pg.InfiniteLine(mark.time_s, pen=theme.VIOLET, label=text, labelOpts=style)
            for mark, text in zip(marks, texts, strict=True)
        ]
        for line in self._marks:
            self._plots[1].addItem(line, ignoreBounds=True)
        if self._following and times.size:
            self.cursors[1].setValue(times[-1])
        self._compare()

    def _compare(self) -> None:
        if not self._snapshots:
            return
        chosen = [min(self._snapshots, key=lambda point: abs(point.time_s - cursor.value())) for cursor in self.cursors]
        tidal = [100 * point.tidal_image.astype(float) for point in chosen]
        peak = max(image.max() for image in tidal)
        for view, name, point, image in zip(self.images, "AB", chosen, tidal, strict=False):
            view.present(self._outline.to_images(image), tidal_scale(peak, f"{name} {clock(point.time_s)}"))
        first, second = (100 * getattr(point, _IMAGES[self.kind.currentText()]).astype(float) for point in chosen)
        self.images[2].present(
            self._outline.to_images(second - first), Scale(-round_up(peak), round_up(peak), "B − A", "gain")
        )
