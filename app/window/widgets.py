"""Small parts that every view is built from."""

from collections.abc import Callable, Iterable
from functools import cached_property

import pyqtgraph as pg
from PyQt6.QtCore import QEvent, Qt, QTimer
from PyQt6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QTabWidget,
    QWidget,
)

from app.window import theme

type Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # with its stretch; None is a spring


def label(text: str = "", role: str = "", elastic: bool = False) -> QLabel:
    """Always plain text: names and notes come from users and devices. An elastic one never widens the window."""
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("role", role)
    if elastic:
        made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return made


def button(text: str, action: Callable[[], object], key: str = "", checkable: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setCheckable(checkable)
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: action())
    if key:
        made.setShortcut(key)
        made.setToolTip(f"Key: {key}")
    return made


def picker(items: Iterable[str], chosen: Callable[[], object]) -> QComboBox:
    made = QComboBox()
    made.addItems(items)
    made.setMaxVisibleItems(40)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    made.activated.connect(lambda: chosen())
    return made


def row(*parts: Part, spacing: int = 8) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, spacing)


def column(*parts: Part, spacing: int = 8) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, spacing)


def panel(layout: QLayout) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", "panel")
    layout.setContentsMargins(12, 8, 12, 8)
    frame.setLayout(layout)
    return frame


def tabs(pages: dict[str, QWidget]) -> QTabWidget:
    made = QTabWidget()
    for title, page in pages.items():
        made.addTab(page, title)
    return made


class Page[T: QWidget](QWidget):
    """A tab whose content is made when first needed, so that the window opens and resizes sooner."""

    def __init__(self, make: Callable[[], T]) -> None:
        super().__init__()
        self._make = make

    @cached_property
    def content(self) -> T:
        self.setLayout(column(made := self._make()))
        return made


class _Plot(pg.PlotWidget):
    def changeEvent(self, event: QEvent) -> None:
        """Its axes grow with the window's type. A fixed width keeps the curves from shifting."""
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange and "plotItem" in vars(self):
            for side in "bottom", "left":
                self.getAxis(side).setTickFont(self.font())
            self.getAxis("left").setWidth(3.3 * self.fontMetrics().height())
            self.getAxis("bottom").setHeight(
                (2.8 if self.getAxis("bottom").labelText else 1.4) * self.fontMetrics().height()
            )


def plot(bottom: bool = False, left: bool = False) -> pg.PlotWidget:
    made = _Plot(background=theme.PANEL, enableMenu=False)
    made.setMouseEnabled(False, False)
    made.hideButtons()
    made.setMinimumSize(60, 30)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    for side, shown in (("bottom", bottom), ("left", left)):
        made.showAxis(side, shown)
        made.getAxis(side).setPen(theme.LINE)
        made.getAxis(side).setTextPen(theme.MUTED)
        made.getAxis(side).enableAutoSIPrefix(False)
    return made


def restyle(widget: QWidget, sheet: str) -> None:
    if widget.styleSheet() != sheet:  # setting one is slow
        widget.setStyleSheet(sheet)


def _box(direction: QBoxLayout.Direction, parts: Iterable[Part], spacing: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box


def later(parent: QWidget, delay_ms: int, work: Callable[[], object]) -> QTimer:
    """Does the work once, that long after it was last started."""
    timer = QTimer(parent)
    timer.setSingleShot(True)
    timer.setInterval(delay_ms)
    timer.timeout.connect(work)
    return timer
