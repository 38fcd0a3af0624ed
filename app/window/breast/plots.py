"""A scan's amplitudes and phases, and the paper's circular profile."""

import numpy as np
from PyQt6.QtWidgets import QWidget

from app.breast import Examination
from app.window import theme
from app.window.widgets import column, label, panel, plot
from models.bench.features import unwrapped_logs
from models.bench.reading import circular_profile
from models.bench.scan import POSITIONS, Ring


class _Pair(QWidget):
    def __init__(self, titles: tuple[str, str], across: str) -> None:
        super().__init__()
        self._plots = [plot(True, True) for _ in titles]
        self._across = label(across, "caption", elastic=True)
        self.curves = [each.plot(pen=theme.ACCENT, connect="finite") for each in self._plots]
        first, second = ((label(title, "caption"), (each, 1)) for title, each in zip(titles, self._plots, strict=True))
        self.setLayout(column(panel(column(*first, *second, self._across, spacing=2))))

    def clear(self) -> None:
        for curve in self.curves:
            curve.clear()


class ReadingPlots(_Pair):
    def __init__(self) -> None:
        super().__init__(
            ("Amplitude, log10", "Phase lag, degrees"), "Detector, counted on from the source; a line for each source"
        )

    def draw(self, scan: Examination) -> None:
        logs = np.where(
            scan.weights > 0, unwrapped_logs(scan.readings[None], scan.weights[None])[0], complex(np.nan, np.nan)
        )
        lines = np.c_[logs.reshape(POSITIONS, -1), np.full(POSITIONS, complex(np.nan, np.nan))].ravel()
        for curve, values in zip(self.curves, (lines.real / np.log(10), np.degrees(lines.imag)), strict=True):
            curve.setData(
                np.tile(np.arange(1, POSITIONS + 1), POSITIONS), values
            ) if scan.weights.any() else curve.clear()


class ProfilePlots(_Pair):
    def __init__(self) -> None:
        super().__init__(("μa, 1/mm", "μs′, 1/mm"), "")

    def draw(self, maps: np.ndarray, ring: Ring, radius_mm: float) -> None:
        self._across.setText(f"Degrees anticlockwise from +x, at a radius of {radius_mm:.0f} mm")
        for graph, curve, values in zip(
            self._plots, self.curves, circular_profile(maps.astype(float), ring, radius_mm), strict=True
        ):
            curve.setData(np.linspace(0, 360, len(values)), values)
            graph.setYRange(0, 1.1 * values.max())
