"""Colours and type. Red, yellow and cyan are kept for alarms; the colour scales suit colour-blind eyes."""

from functools import cache

import numpy as np
import pyqtgraph as pg
from PyQt6.QtGui import QColor, QPalette
from PyQt6.QtWidgets import QApplication

from app.alarms.conditions import Priority

BACKGROUND, PANEL, CONTROL, LINE = "#0a0e14", "#121923", "#1d2735", "#2c3a4d"
TEXT, MUTED, ACCENT, GOOD, VIOLET = "#eef3f9", "#8fa1b8", "#6cb2ff", "#7fd8b0", "#c3a6ff"
ALARM_COLOURS = {Priority.HIGH: "#e0242f", Priority.MEDIUM: "#ffd21f", Priority.LOW: "#2fd4e8"}
ALARM_TEXT = {Priority.HIGH: "#ffffff", Priority.MEDIUM: "#000000", Priority.LOW: "#000000"}
ALARM_SIGNS = {Priority.HIGH: "!!!", Priority.MEDIUM: "!!", Priority.LOW: "!"}

_STOPS = {"tissue": [0, 0.05, 0.2, 0.35, 0.5, 0.72, 1]}  # steep at first, so that air stands out from fat
_RAMPS = {
    "tissue": ["#000000", "#40206a", "#3b559b", "#2b87a0", "#2fb28a", "#a0d94a", "#fdf0a0"],
    "tidal": ["#05070c", "#12307a", "#2f7be0", "#a9d3ff", "#ffffff"],
    "diverging": ["#cfe8ff", "#3d8bf0", "#14305e", "#0d1016", "#5c3210", "#ec8a23", "#ffe6c2"],
    "gain": ["#ffe6c2", "#ec8a23", "#5c3210", "#0d1016", "#14305e", "#3d8bf0", "#cfe8ff"],
    "grey": ["#1c2027", "#5a6069"],
}


@cache
def colour_table(name: str) -> np.ndarray:
    """256 colours, as QImage's RGB32."""
    ramp = pg.ColorMap(_STOPS.get(name), _RAMPS[name]) if name in _RAMPS else pg.colormap.get(name)
    return (ramp.getLookupTable(nPts=256, alpha=False) @ [1 << 16, 1 << 8, 1] + (255 << 24)).astype(np.uint32)


def use_dark_style() -> None:
    palette = QPalette(QColor(CONTROL), QColor(BACKGROUND))
    palette.setColor(QPalette.ColorRole.Base, QColor(CONTROL))
    palette.setColor(QPalette.ColorRole.Highlight, QColor("#2f6fbf"))
    QApplication.setStyle("Fusion")
    QApplication.setPalette(palette)


def style_sheet(scale: float) -> str:
    """`scale` is 1 for a window of 1280 × 720."""

    def px(size: float) -> str:
        return f"{round(size * scale)}px"

    return f"""
    QWidget {{ color: {TEXT}; font-size: {px(13)}; }}
    QMainWindow, QDialog, QMenu, QAbstractItemView, QToolTip {{ background: {BACKGROUND}; }}
    QFrame[role=panel], QListWidget {{ background: {PANEL}; border: none; border-radius: {px(8)}; }}
    QLabel[role=caption] {{ color: {MUTED}; font-size: {px(12)}; }}
    QLabel[role=value] {{ font-size: {px(20)}; font-weight: 600; }}
    QLabel[role=state] {{ font-size: {px(24)}; font-weight: 600; }}
    QLabel[role=huge] {{ color: {ACCENT}; font-size: {px(72)}; font-weight: 600; }}
    QLabel[role=badge] {{ color: {BACKGROUND}; background: {VIOLET}; font-weight: 700;
        border-radius: {px(5)}; padding: {px(5)} {px(10)}; }}
    QLabel[role=notice] {{ background: {CONTROL}; border-left: {px(4)} solid {VIOLET}; padding: {px(5)}; }}
    QPushButton {{ background: {CONTROL}; border: 1px solid {LINE};
        border-radius: {px(5)}; padding: {px(5)} {px(9)}; }}
    QComboBox, QAbstractSpinBox {{ combobox-popup: 0; min-height: {px(24)}; }}
    QPushButton:hover, QMenu::item:selected {{ background: {LINE}; }}
    QPushButton:checked {{ background: {ACCENT}; color: {BACKGROUND}; }}
    QWidget:disabled {{ color: #55657a; }}
    QTabWidget::pane {{ border: none; }}
    QTabBar::tab {{ color: {MUTED}; background: transparent; padding: {px(5)} {px(14)}; margin-bottom: {px(5)}; }}
    QTabBar::tab:selected {{ color: {TEXT}; border-bottom: 2px solid {ACCENT}; }}
    """
