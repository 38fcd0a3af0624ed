"""The buttons at the top of the window, and the dialogs that they open. None of those blocks an alarm."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PyQt6.QtWidgets import QDialog, QFileDialog, QInputDialog

from app.alarms.limits import Limits
from app.pipeline.launch import Launch
from app.pipeline.session import Session
from app.settings import Settings, save_settings
from app.window.dialogs.calibration import CalibrationDialog
from app.window.dialogs.export import ExportDialog
from app.window.dialogs.hints import HintsDialog
from app.window.dialogs.limits import LimitsDialog
from app.window.widgets import button
from drivers.files.hints import Unstated
from drivers.serial_source import SerialSource

if TYPE_CHECKING:
    from app.window.main_window import MainWindow


class Commands:
    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self.dialog: QDialog | None = None
        self.mark = button("Mark", self._mark, "M")
        self.limits = button("Limits", self._edit_limits, "L")
        self.record = button("Record", self._record, "Ctrl+R")
        self.calibrate = button("Calibrate", self._calibrate, "Ctrl+K")
        self.open = button("Open", self._choose_file, "Ctrl+O")
        self.export = button("Export", self._export, "Ctrl+E")
        self.buttons = self.mark, self.limits, self.calibrate, self.record, self.open, self.export

    def attach(self, session: Session) -> None:
        live = session.connection.live
        self.mark.setEnabled(live)
        self.record.setEnabled(live)
        self.limits.setEnabled(session.source.device.kind != "bench")
        self.calibrate.setEnabled(live and session.instrument.calibratable)

    def detach(self) -> None:
        if self.dialog:
            self.dialog.reject()
            self.dialog.deleteLater()
            self.dialog = None

    def ask_about(self, launch: Launch, unstated: Unstated) -> None:
        def answered(answers: dict[str, Any]) -> None:
            hints = replace(launch.options.hints, **answers)
            self._window.start(replace(launch, options=replace(launch.options, hints=hints)))

        self._show(HintsDialog(self._window, unstated, answered))

    def _show(self, dialog: QDialog) -> None:
        self.detach()
        self.dialog = dialog
        dialog.show()

    def _mark(self) -> None:
        """The mark is set at once; its note can follow."""
        self._window.post("mark", text="")
        dialog = QInputDialog(self._window)
        dialog.setWindowTitle("Mark set")
        dialog.setLabelText("Note, if any:")
        dialog.textValueSelected.connect(lambda text: self._window.post("note", text=text) if text else None)
        self._show(dialog)

    def _edit_limits(self) -> None:
        if session := self._window.session:
            self._show(LimitsDialog(self._window, session.analysis.limits, self._apply_limits))

    def _apply_limits(self, limits: Limits) -> None:
        window = self._window
        window.post("limits", **limits.model_dump())
        if window.session and window.session.connection.live:
            window.settings = Settings(limits=limits)
            try:
                save_settings(window.settings)
            except OSError as error:
                window.tell(f"The limits apply now, but cannot be remembered: {error}")

    def _record(self) -> None:
        if session := self._window.session:
            try:
                self._window.tell(f"Recording to {session.record()}")
            except (OSError, ValueError) as error:
                self._window.tell(f"Cannot record: {error}")

    def _calibrate(self) -> None:
        def apply(path: Path) -> None:
            self._window.tell(f"Saved {path}")
            self._window.relaunch(request, path)

        if (session := self._window.session) and isinstance(session.source, SerialSource):
            request = session.source.request
            self._show(CalibrationDialog(self._window, session, apply))

    def _choose_file(self) -> None:
        dialog = QFileDialog(self._window, "Open a recording or a file of frames")
        dialog.fileSelected.connect(self._window.open)
        self._show(dialog)

    def _export(self) -> None:
        window = self._window
        if window.view:
            self._show(ExportDialog(window, window.view, window.launch, window.tell))
