"""Asks for what a file does not hold."""

from collections.abc import Callable
from typing import Any

from PyQt6.QtWidgets import QComboBox, QDialog, QDoubleSpinBox, QFormLayout, QWidget

from app.window.widgets import button, label, picker, row
from drivers.files.hints import Unstated

_NUMBERS = {
    "rate": ("Frames a second", 0.1, 10_000),
    "frequency": ("Modulation frequency, MHz", 0, 1000),
    "diameter": ("Diameter of the ring, mm", 20, 200),
    "wavelength": ("Wavelength, nm", 300, 2000),
    "first_deg": ("First sensor, degrees clockwise from the top", 0, 360),
}
_CHOICES: dict[str, tuple[str, dict[str, Any]]] = {
    "clockwise": ("The sensors' numbers run", {"clockwise": True, "anticlockwise": False}),
    "phase_unit": ("Phase is in", {"radians": "rad", "degrees": "deg"}),
}


class HintsDialog(QDialog):
    def __init__(self, parent: QWidget, unstated: Unstated, answered: Callable[[dict[str, Any]], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("About this file")
        self.fields: dict[str, QComboBox | QDoubleSpinBox] = {}
        form = QFormLayout(self)
        form.addRow(label(f"Please say what the file does not{('; ' if unstated.remark else '')}{unstated.remark}."))
        for name in unstated.names:
            if name in _CHOICES:
                self.fields[name] = picker(_CHOICES[name][1], lambda: None)
            else:
                self.fields[name] = box = QDoubleSpinBox()
                box.setRange(*_NUMBERS[name][1:])
            form.addRow((_NUMBERS.get(name) or _CHOICES[name])[0], self.fields[name])
        form.addRow(row(None, button("Cancel", self.reject), button("Open", self.accept, "Return")))
        self.accepted.connect(lambda: answered(self._answers()))

    def _answers(self) -> dict[str, Any]:
        return {
            name: _CHOICES[name][1][field.currentText()] if isinstance(field, QComboBox) else field.value()
            for name, field in self.fields.items()
        }
