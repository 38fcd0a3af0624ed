"""Exporting the file on the screen, or the recording in progress."""

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PyQt6.QtWidgets import QCheckBox, QDialog, QDoubleSpinBox, QFileDialog, QFormLayout, QWidget

from app.export.destination import Wishes
from app.export.formats import formats_for, write
from app.pipeline.excerpt import Excerpt
from app.pipeline.launch import Launch
from app.window.jobs import Job, Progress
from app.window.view import View
from app.window.widgets import button, label, picker, row

_SCREEN = "Picture of the screen (.png)"


class ExportDialog(QDialog):
    def __init__(self, window: QWidget, view: View, launch: Launch, tell: Callable[[str], None]) -> None:
        super().__init__(window)
        self.setWindowTitle("Export")
        session, self._window, self._tell = view.session, window, tell
        self._options = replace(launch.options, method=view.display.methods[0])
        recording = session.recorder.path if session.recorder else None
        self._file = recording if session.connection.live else Path(launch.source)
        self._choices = {_SCREEN: (".png", "")}
        for suffix, each in formats_for(session.source.device.kind).items() if self._file else ():
            for table in ("breaths", "alarms") if suffix == ".csv" else ("",):
                self._choices[f"{each.title}{(f' of {table}' if table else '')} ({suffix})"] = suffix, table
        self.what = picker(self._choices, lambda: None)
        self.notes = QCheckBox("Include notes, which may identify the patient")
        self.start, self.end = QDoubleSpinBox(), QDoubleSpinBox()
        for box, whole in (self.start, "the start"), (self.end, "the end"):
            box.setRange(0, 1e7)
            box.setSuffix(" s")
            box.setSpecialValueText(whole)
        form = QFormLayout(self)
        form.addRow("What", self.what)
        form.addRow("Span", row(self.start, label("to"), self.end))
        form.addRow(self.notes if self._file else label("Everything else needs a recording: press Record first."))
        form.addRow(row(None, button("Cancel", self.reject), button("Export…", self._ask_where)))

    def export_to(self, path: Path) -> None:
        file, table = self._file, self._choices[self.what.currentText()][1]
        span = (self.start.value(), self.end.value() or math.inf)
        wishes = Wishes(1, table, self.notes.isChecked())
        self.accept()

        def work(progress: Progress) -> None:
            assert file
            with Excerpt(file, self._options, progress, *span) as excerpt:
                write(excerpt, path, wishes)

        if self.what.currentText() == _SCREEN:
            self._tell(f"Wrote {path}" if self._window.grab().save(str(path), "PNG") else f"Cannot write {path}")
        else:
            Job(
                self._window, "Exporting", work, lambda _: self._tell(f"Wrote {path}"), lambda text, _: self._tell(text)
            )

    def _ask_where(self) -> None:
        suffix = self._choices[self.what.currentText()][0]
        dialog = QFileDialog(self, "Export", f"ringscope{suffix}", f"*{suffix}")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(suffix)
        dialog.fileSelected.connect(lambda path: self.export_to(Path(path)))
        dialog.open()
