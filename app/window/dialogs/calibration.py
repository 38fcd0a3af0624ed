"""A guided calibration, for any instrument."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PyQt6.QtWidgets import QDialog, QDoubleSpinBox, QGridLayout, QWidget

from app.calibration import store
from app.calibration.gathering import gather
from app.calibration.procedure import Check, Outcome
from app.pipeline.session import Session
from app.window import theme
from app.window.jobs import Job, Progress
from app.window.widgets import button, column, label, panel, plot, row
from drivers.frames import Frame


class CalibrationDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, apply: Callable[[Path], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Calibration")
        self._session = session
        self._apply = apply
        self._procedure = session.instrument.procedure()
        self._gathered: list[list[Frame]] = []
        self.outcome: Outcome | None = None
        self.instruction = label(role="value")
        self._remark = label(role="caption")
        self._maps = QGridLayout()
        self.instruction.setWordWrap(True)
        self._known = {name: QDoubleSpinBox() for name in self._procedure.known}
        reference = row(label("Reference:"))
        for name, box in self._known.items():
            box.setDecimals(4)
            box.setRange(0, 1000)
            box.setSpecialValueText("fit it" if self._procedure.known[name] is None else "")
            box.setValue(self._procedure.known[name] or 0)
            reference.addLayout(row(label(self._procedure.captions[name], "caption"), box))
        reference.addStretch(1)
        self.proceed = button("Measure", self._proceed)
        layout = column(
            self.instruction,
            self._remark,
            (self._maps, 1),
            reference,
            row(None, button("Close", self.reject), self.proceed),
        )
        layout.setContentsMargins(16, 16, 16, 16)
        self.setLayout(layout)
        self.setMinimumWidth(640)
        self._prompt()

    def reject(self) -> None:
        for job in self.findChildren(Job):
            job.abandon()
        super().reject()

    def _prompt(self, problem: str = "") -> None:
        steps, done = self._procedure.steps, len(self._gathered)
        self.instruction.setText(f"Step {done + 1} of {len(steps)}. {steps[done].instruction}")
        self._remark.setText(problem)
        self.proceed.setEnabled(True)

    def _proceed(self) -> None:
        if self.outcome:
            try:
                path = store.save(self.outcome.calibration)
            except OSError as error:
                return self._remark.setText(f"Cannot save: {error}")
            self.accept()
            return self._apply(path)
        self._procedure.known = {name: box.value() or None for name, box in self._known.items()}
        self.proceed.setEnabled(False)
        job = Job(self, "Measuring", self._measure, self._measured, lambda text, _: self._prompt(text))
        job.canceled.connect(self._prompt)

    def _measure(self, progress: Progress) -> tuple[list[Frame], Outcome | None]:
        frames = gather(self._session, self._procedure.steps[len(self._gathered)], progress)
        last = len(self._gathered) + 1 == len(self._procedure.steps)
        return frames, self._procedure.evaluate([*self._gathered, frames]) if last else None

    def _measured(self, result: tuple[list[Frame], Outcome | None]) -> None:
        frames, self.outcome = result
        if not (outcome := self.outcome):
            self._gathered.append(frames)
            return self._prompt()
        self.instruction.setText(outcome.verdict())
        self._remark.setText(f"{outcome.remark} Rows drive and columns sense; a cross marks a failed channel.".strip())
        for index, check in enumerate(outcome.checks):
            self._maps.addWidget(_channel_map(check, outcome), *divmod(index, 2 if len(outcome.checks) == 4 else 3))
        for box in self._known.values():
            box.setEnabled(False)
        self.proceed.setText("Save and apply")
        self.proceed.setEnabled(outcome.usable)
        self.resize(1000, 680)


def _channel_map(check: Check, outcome: Outcome) -> QWidget:
    table, graph = outcome.as_map(check.values), plot(True, True)
    finite = table[np.isfinite(table)]
    low, high = (finite.min(), finite.max() + 1e-9) if finite.size else (0, 1)
    image = pg.ImageItem(
        np.where(np.isfinite(table), table, np.nan), axisOrder="row-major", rect=(0.5, 0.5, *table.shape)
    )
    graph.addItem(image)
    graph.invertY()
    bar = pg.ColorBarItem((low, high), width=10, colorMap="viridis", interactive=False, pen=theme.MUTED)
    bar.setImageItem(image, insert_in=graph.getPlotItem())
    rows, columns = (each[~check.passed] + 1 for each in outcome.channels)
    graph.plot(columns, rows, pen=None, symbol="x", symbolSize=8, symbolBrush=theme.TEXT, symbolPen="k")
    verdict = "pass" if check.passed.all() else f"{len(rows)} fail"
    return panel(
        column(
            label(f"{check.title}: {verdict}"),
            label(f"allowed: {check.low:g} to {check.high:g}", "caption"),
            (graph, 1),
            spacing=2,
        )
    )
