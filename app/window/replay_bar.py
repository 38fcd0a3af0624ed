"""The controls and the timeline of a replay."""

import numpy as np
import pyqtgraph as pg
from PyQt6.QtWidgets import QCheckBox, QFrame

from app.pipeline.player import SPEEDS, Player
from app.summary import clock, describe_event
from app.window import theme
from app.window.widgets import button, column, label, picker, plot, row

_JUMPABLE = {"mark", "note", "peep_step", "reference", "silence"}


class ReplayBar(QFrame):
    def __init__(self, player: Player) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.player = player
        self.play, self._position = button("Pause", self._toggle), label()
        self.speed = picker(
            [f"{speed:g}×" for speed in SPEEDS], lambda: setattr(player, "speed", SPEEDS[self.speed.currentIndex()])
        )
        self.speed.setCurrentIndex(SPEEDS.index(1))
        self._stops = [
            each
            for each in player.file.events
            if each.kind in _JUMPABLE or (each.kind == "alarm" and each.detail["end_s"] is None)
        ]
        self.jump = picker(["Jump to…", *(describe_event(each)[:42] for each in self._stops)], self._jump)
        self.fresh = QCheckBox("Analyse afresh")
        self.fresh.setToolTip("Show the alarms of today's analysis and limits, not those raised at the time")
        self.timeline = plot()
        self.needle = pg.InfiniteLine(0, pen=pg.mkPen(theme.TEXT, width=2))
        self._draw_timeline()
        back = button("◂", lambda: player.step(-1), "Left")
        on = button("▸", lambda: player.step(1), "Right")
        controls = column(
            row(self.play, back, on, self.speed, self._position, None), row(self.jump, self.fresh, None), spacing=4
        )
        self.setLayout(layout := row(controls, (self.timeline, 1)))
        layout.setContentsMargins(10, 6, 10, 6)
        self.fresh.setVisible(player.logged is not None)

    def draw(self) -> None:
        self.play.setText("Pause" if self.player.playing else "Play")
        self.play.setShortcut("Space")  # new text drops it
        self._position.setText(f"{clock(self.player.position_s)} / {clock(self.player.file.duration_s)}")
        self.needle.setValue(self.player.position_s)

    def _draw_timeline(self) -> None:
        player, end = self.player, max(self.player.file.duration_s, 0.01)
        times, values = player.overview.T
        self.timeline.setRange(xRange=(0, end), yRange=(0, 1), padding=0.01)
        for alarm in player.logged or []:
            top = 0.1 * alarm.condition.priority
            span = [alarm.start_s, max(alarm.end_s or end, alarm.start_s + end / 500)]
            self.timeline.plot(
                span, [top, top], pen=None, fillLevel=top - 0.08, brush=theme.ALARM_COLOURS[alarm.condition.priority]
            )
        if (known := values[np.isfinite(values)]).size:
            curve = self.timeline.plot(
                times, 0.35 + 0.62 * (values - known.min()) / (np.ptp(known) or 1), pen=theme.ACCENT, connect="finite"
            )
            curve.setDownsampling(ds=1 + len(times) // 2000, method="peak")
        for mark in self._stops:
            if mark.kind != "alarm":
                self.timeline.addItem(pg.InfiniteLine(mark.time_s, pen=theme.VIOLET))
        self.timeline.addItem(self.needle)
        to_time = self.timeline.getViewBox().mapSceneToView
        self.timeline.scene().sigMouseClicked.connect(lambda click: player.seek(to_time(click.scenePos()).x()))

    def _toggle(self) -> None:
        if not self.player.playing and self.player.position_s >= self.player.file.duration_s:
            self.player.seek(0)
        self.player.playing = not self.player.playing

    def _jump(self) -> None:
        if index := self.jump.currentIndex():
            self.player.seek(self._stops[index - 1].time_s)
            self.jump.setCurrentIndex(0)
