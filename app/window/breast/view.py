"""The bench's screen: both images, the scan's progress and readings, and the inclusions."""

from dataclasses import replace
from typing import cast

import numpy as np
from PyQt6.QtWidgets import QProgressBar, QSpinBox, QWidget

from app.alarms.engine import Alarm
from app.breast import Examination, maps_of
from app.pipeline.display import Display
from app.pipeline.session import Session
from app.summary import clock
from app.window.breast.plots import ProfilePlots, ReadingPlots
from app.window.log_panel import LogPanel
from app.window.slice_view import Rim, SliceView
from app.window.view import View
from app.window.widgets import button, column, label, panel, row, tabs
from drivers.serial_source import SerialSource
from models.bench.reading import find_inclusions
from models.bench.scan import POSITIONS, Ring


def _rim(ring: Ring) -> Rim:
    return Rim(
        ring.to_mm(np.exp(2j * np.pi * np.linspace(0, 1, 129))) / ring.radii.real, ring.fibres_mm() / ring.radii.real
    )


class BreastView(View):
    def __init__(self, session: Session, display: Display) -> None:
        super().__init__(session, display)
        self._drawn = object()
        self.slices = [SliceView(_rim(Ring(50, 0))) for _ in range(4)]
        self.findings = label(role="value", elastic=True)
        self._about = label(role="caption", elastic=True)
        self.findings.setWordWrap(True)
        self.readings = ReadingPlots()
        self.profiles = ProfilePlots()
        self.log = LogPanel(session)
        self.tabs = tabs({"Readings": self.readings, "Circular profile": self.profiles, "Log": self.log})
        self.progress, self.frequency = QProgressBar(), QSpinBox()
        self.pickers.addStretch(1)
        self._compared = QWidget()
        self._compared.setLayout(row(*((each, 1) for each in self.slices[2:])))
        images = column(self.pickers, (row(*((each, 1) for each in self.slices[:2])), 1), (self._compared, 1))
        left = column((panel(images), 1), panel(column(self._about, self.findings, spacing=2)))
        self._device = session.source if isinstance(session.source, SerialSource) else None
        self.setLayout(row((left, 13), (column(*self._controls(), (self.tabs, 1)), 7)))

    def _controls(self) -> list[QWidget]:
        if not (device := self._device):
            return []
        self.frequency.setRange(0, 1000)
        self.frequency.setSuffix(" MHz")
        self.frequency.setValue(round(device.request.frequency_mhz))
        self.scan_once = button("Scan once", lambda: self._ask("scan once", running=True, continuous=False), "S")
        self.scan_on = button("Continuous", lambda: self._ask("scan continuously", running=True, continuous=True), "C")
        self.abort = button("Abort", lambda: self._ask("abort", running=False), "Esc")
        tune = button(
            "Set",
            lambda: self.relaunch.emit(replace(device.request, frequency_mhz=self.frequency.value(), running=True)),
        )
        return [
            panel(column(row(self.scan_once, self.scan_on, self.abort), row((self.progress, 1), self.frequency, tune)))
        ]

    def _ask(self, action: str, **changes: bool) -> None:
        if self._device:
            self._device.ask(**changes)
            self.session.post("bench", text=action)

    def draw_images(self) -> None:
        scan = cast(Examination | None, self.session.analysis.watcher.latest)
        methods = self.display.methods
        results = [self.display.result(method) for method in methods]
        state = [
            (method, result and result.frame.time_s, self.doubt(method))
            for method, result in zip(methods, results, strict=True)
        ]
        if state == self._drawn:
            return
        self._drawn = state
        self._compared.setVisible(len(methods) > 1)
        for method, result, views in zip(methods, results, (self.slices[:2], self.slices[2:]), strict=False):
            doubt = self.doubt(method)
            if self.frozen:
                for view in views:
                    view.freeze(doubt)
            elif result:
                scales = self.session.instrument.scales(method, result.images)
                doubt = doubt or ("The image does not explain the scan" if not result.images["trusted"][0] else "")
                for view, (key, scale) in zip(views, scales.items(), strict=True):
                    ring = cast(Examination, result).ring
                    view.rim = _rim(ring)
                    view.hatched = ring.mask & ~result.images["seen"][0]
                    view.present(
                        result.images[key][0],
                        replace(scale, caption=scale.caption + (f" ({method})" if len(methods) > 1 else "")),
                        doubt,
                    )
            else:
                for view in views:
                    view.hatched = None
                    view.present(None, view.scale, doubt)
        if scan and not self.frozen:
            self._describe(scan, cast(Examination | None, results[0]), bool(self.slices[0].doubt))

    def draw_rest(self, alarms: list[Alarm]) -> None:
        scan = cast(Examination | None, self.session.analysis.watcher.latest)
        states = ["off" if scan and index in scan.dark_fibres() else "" for index in range(POSITIONS)]
        if self._device:
            status = self._device.status
            position = min(POSITIONS - 1, round(POSITIONS * status.progress))
            self.progress.setValue(round(100 * status.progress) * (status.state != "idle"))
            self.progress.setFormat(
                f"Source {position + 1} of {POSITIONS}" if status.state == "scanning" else status.state.capitalize()
            )
            states[position] = "active" if status.state == "scanning" else states[position]
        for view in self.slices:
            if view.sensor_states != tuple(states):
                view.sensor_states = tuple(states)
                view.update()
        if self.tabs.currentWidget() is self.log:
            self.log.draw()

    def _describe(self, scan: Examination, shown: Examination | None, doubted: bool) -> None:
        self.readings.draw(scan)
        ring = scan.ring
        dark = ", ".join(str(each + 1) for each in scan.dark_fibres())
        size = f"{ring.diameter_mm:g}" + (f" × {2 * ring.radii.imag:g}" if not ring.is_disc else "")
        about = f"Scan at {clock(scan.frame.time_s)} · {size} mm · {ring.frequency_mhz:g} MHz"
        about += " · x right, y up · hatched: not seen"
        self._about.setText(about + (f" · no light in fibre {dark}" if dark else ""))
        if not shown or doubted:
            self.findings.setText("Findings withheld")
            return self.profiles.clear()
        findings = find_inclusions(maps_of(shown.images), shown.ring)
        unseen = 1 - shown.images["seen"].sum() / shown.ring.mask.sum()
        nothing = "No inclusion found" + (f" where light reached; {unseen:.0%} was not seen" if unseen >= 0.005 else "")
        self.findings.setText("\n".join(f"{number}.  {each}" for number, each in enumerate(findings, 1)) or nothing)
        self.profiles.draw(
            maps_of(shown.images), shown.ring, abs(findings[0].centre) if findings else shown.ring.radii.imag / 2
        )
