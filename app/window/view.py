"""What the main window asks of an instrument's view."""

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QWidget

from app.alarms.engine import Alarm
from app.pipeline.display import Display
from app.pipeline.session import Session
from app.window.widgets import label, picker, row
from drivers.dialect import Request

NO_COMPARISON = "none"


class View(QWidget):
    relaunch = pyqtSignal(Request)

    def __init__(self, session: Session, display: Display) -> None:
        super().__init__()
        self.session, self.display, self.frozen = session, display, False
        methods = session.instrument.methods
        self.method = picker(methods, self._choose_methods)
        self.method.setCurrentText(display.methods[0])
        self.comparison = picker([NO_COMPARISON, *methods], self._choose_methods)
        self.pickers = row(label("Method", "caption"), self.method, label("Beside", "caption"), self.comparison)

    def draw_images(self) -> None:
        """At the screen's rate."""
        raise NotImplementedError

    def draw_rest(self, alarms: list[Alarm]) -> None:
        """A few times slower."""
        raise NotImplementedError

    def doubt(self, method: str) -> str:
        if self.frozen:
            return "Screen frozen; alarms go on"
        waiting = "" if self.display.result(method) else f"Computing {method}…"
        return self.session.doubt() or self.display.failures.get(method) or waiting

    def _choose_methods(self) -> None:
        chosen = self.method.currentText(), self.comparison.currentText()
        self.display.choose([method for method in chosen if method != NO_COMPARISON])
        self.session.post("display", text=" beside ".join(self.display.methods))
