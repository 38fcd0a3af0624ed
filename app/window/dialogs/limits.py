"""Setting the alarm limits."""

from collections.abc import Callable
from functools import partial

from PyQt6.QtWidgets import QDialog, QFormLayout, QSpinBox, QWidget

from app.alarms.limits import PRESETS, Limits
from app.window.widgets import button, label, row


class LimitsDialog(QDialog):
    def __init__(self, parent: QWidget, limits: Limits, apply: Callable[[Limits], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Alarm limits")
        self._apply, self.problem = apply, label()
        self.boxes = {name: QSpinBox() for name in Limits.model_fields}
        form = QFormLayout(self)
        form.addRow(
            "Preset", row(*(button(name.capitalize(), partial(self._fill, each)) for name, each in PRESETS.items()))
        )
        for name, field in Limits.model_json_schema()["properties"].items():
            self.boxes[name].setRange(int(field["minimum"]), int(field["maximum"]))
            self.boxes[name].setSuffix(f" {field['description']}")
            form.addRow(field["title"], self.boxes[name])
        form.addRow(self.problem)
        form.addRow(row(None, button("Cancel", self.reject), button("Apply", self.accept, "Return")))
        self._fill(limits)

    def accept(self) -> None:
        try:
            limits = Limits().changed({name: box.value() for name, box in self.boxes.items()})
        except ValueError:
            self.problem.setText("The lowest rate must be below the highest.")
        else:
            self._apply(limits)
            super().accept()

    def _fill(self, limits: Limits) -> None:
        for name, value in limits:
            self.boxes[name].setValue(round(value))
