"""A decremental PEEP trial."""

import pyqtgraph as pg
from PyQt6.QtWidgets import QDoubleSpinBox, QWidget

from app.lungs.history import History
from app.lungs.watcher import PRESSURE
from app.pipeline.session import Session
from app.window import theme
from app.window.widgets import button, column, label, panel, plot, row


class PeepPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._drawn = session, object()
        measured = any(channel.name == PRESSURE for channel in session.source.device.auxiliary)
        self.peep, self.plateau = QDoubleSpinBox(), QDoubleSpinBox()
        for box, typical in (self.peep, 20), (self.plateau, 32):
            box.setRange(-1 if measured else 0, 80)
            box.setDecimals(0)
            box.setSpecialValueText("measured" if measured else "")
            box.setValue(-1 if measured else typical)
        self.mark = button("Mark step", self._mark)
        self.verdict = label(role="value")
        self.verdict.setWordWrap(True)
        self._steps = label(role="caption", elastic=True)
        self._plot = plot(True, True)
        self._plot.addLegend(offset=(60, 5), labelTextColor=theme.TEXT)
        self._plot.invertX()
        self._plot.setRange(xRange=(4, 22), yRange=(0, 50))
        self._plot.setLabels(bottom="PEEP, cmH2O", left="% of compliance")
        self._curves = [
            self._plot.plot(pen=pg.mkPen(colour, width=2), symbol=symbol, symbolBrush=colour, symbolPen=None, name=name)
            for name, colour, symbol in (("Collapse", theme.TEXT, "o"), ("Overdistension", theme.ACCENT, "t1"))
        ]
        advice = label(
            "Mark each step as you lower PEEP, and hold it for five breaths. Pressures are in cmH2O.", "caption"
        )
        advice.setWordWrap(True)
        controls = row(
            label("PEEP"),
            self.peep,
            label("Plateau"),
            self.plateau,
            self.mark,
            button("End", lambda: session.post("peep_end")),
        )
        self.setLayout(column(panel(column(advice, controls, self._steps, (self._plot, 1), self.verdict))))

    def draw(self, history: History) -> None:
        state = (
            [(step.start_s, [breath.peak_s for breath in list(step.breaths)]) for step in history.peep_steps],
            history.in_peep_trial,
        )
        if state == self._drawn:
            return
        self._drawn = state
        counts = ", ".join(str(len(peaks)) for _, peaks in state[0])
        self._steps.setText(
            f"{'Running' if history.in_peep_trial else 'Ended'}; breaths in each step: {counts}" if counts else ""
        )
        try:
            curves = history.peep_curves()
        except ValueError as lack:
            self.verdict.setText(str(lack)[:1].upper() + str(lack)[1:])
            for curve in self._curves:
                curve.clear()
        else:
            self._plot.enableAutoRange()
            self._curves[0].setData(curves.peep, curves.collapse)
            self._curves[1].setData(curves.peep, curves.overdistension)
            self.verdict.setText(f"The curves cross at {curves.crossing:.1f} cmH2O")

    def _mark(self) -> None:
        peep, plateau = (None if box.value() < 0 else box.value() for box in (self.peep, self.plateau))
        self._session.post("peep_step", peep=peep, plateau=plateau)
