"""Where the frames come from."""

from collections.abc import Callable
from typing import cast

from PyQt6.QtWidgets import QComboBox, QLineEdit, QWidget

from app.pipeline.session import Session
from app.window import theme
from app.window.widgets import label, picker, restyle, row
from drivers.ports import list_ports
from drivers.serial_source import SerialSource


class SourcePicker(QComboBox):
    def showPopup(self) -> None:
        self.addItems([port for port in list_ports() if self.findText(port) < 0])
        super().showPopup()


class SourceBar(QWidget):
    def __init__(self, open_source: Callable[[str], None]) -> None:
        super().__init__()
        self._session: Session | None = None
        self.badge, self.source = label(role="badge"), SourcePicker()
        self.source.setEditable(True)
        self.source.setMinimumContentsLength(15)
        self.source.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.source.setToolTip("Choose a source, or type a port or URL")
        self.source.addItems(["sim:belt", "sim:belt/uncalibrated", "sim:bench", "sim:sciospec"])
        self.source.textActivated.connect(open_source)
        self.scenario = picker([], self._play)
        self._caption = label("Scenario", "caption")
        self.setLayout(row(self.badge, label("Source", "caption"), self.source, self._caption, self.scenario))

    def attach(self, session: Session) -> None:
        self._session, device, live = session, session.source.device, session.connection.live
        self.badge.setText(" · ".join(["REPLAY"] * (not live) + ["SIMULATED"] * device.simulated) or "LIVE")
        restyle(self.badge, f"background: {theme.GOOD}" if self.badge.text() == "LIVE" else "")
        self.source.setEditText(session.connection.name)
        cast(QLineEdit, self.source.lineEdit()).setCursorPosition(0)  # a long name shows its start
        self.scenario.clear()
        self.scenario.addItems([name.replace("_", " ") for name in device.scenarios])
        for part in self.scenario, self._caption:
            part.setVisible(live and bool(device.scenarios))

    def draw(self) -> None:
        """A calibration also changes the scenario."""
        if self._session and isinstance(source := self._session.source, SerialSource):
            playing = (source.request.scenario or source.device.scenario).replace("_", " ")
            if playing != self.scenario.currentText():
                self.scenario.setCurrentText(playing)

    def _play(self) -> None:
        if self._session and isinstance(source := self._session.source, SerialSource):
            source.ask(scenario=source.device.scenarios[self.scenario.currentIndex()])
            self._session.post("scenario", text=self.scenario.currentText())
