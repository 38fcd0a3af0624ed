"""The alarm banner. Priority shows in its colour, its flashing and its signs."""

import time

from PyQt6.QtCore import QRectF, QSize, Qt
from PyQt6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent, QPen
from PyQt6.QtWidgets import QWidget

from app.alarms.messages import Message
from app.alarms.tones import lit
from app.window import theme


class Banner(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.messages: list[Message] = []
        self._bright: list[bool] = []
        self._quiet_text = ""

    def present(self, messages: list[Message], quiet_text: str) -> None:
        bright = [not each.flashing or lit(each.priority, time.monotonic()) for each in messages]
        if (messages, bright, quiet_text) != (self.messages, self._bright, self._quiet_text):
            self.messages, self._bright, self._quiet_text = messages, bright, quiet_text
            self.setAccessibleName("; ".join(each.text for each in messages) or quiet_text)
            self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(400, round(3.4 * self.fontMetrics().height()))

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            whole = QRectF(self.rect()).adjusted(1, 1, -1, -1)
            if not self.messages:
                self._chip(painter, whole, self._quiet_text, theme.PANEL, theme.PANEL, theme.MUTED, 1.3)
                return
            texts = [f"{theme.ALARM_SIGNS[each.priority]}  {each.text}" for each in self.messages]
            sizes = [0.6 + 0.55 * each.priority for each in self.messages]
            widths = [(len(text) + 4) * size for text, size in zip(texts, sizes, strict=True)]
            left = whole.left()
            for message, bright, text, size, width in zip(
                self.messages, self._bright, texts, sizes, widths, strict=True
            ):
                share = whole.width() * width / sum(widths)
                if message.priority == theme.Priority.LOW:
                    share = min(share, 0.7 * width * self.fontMetrics().height())
                colour = theme.ALARM_COLOURS[message.priority]
                fill, ink = (colour, theme.ALARM_TEXT[message.priority]) if bright else (theme.PANEL, theme.TEXT)
                self._chip(painter, QRectF(left, whole.top(), share - 6, whole.height()), text, fill, colour, ink, size)
                left += share
            if whole.right() - left > whole.width() / 4:
                rest = whole.adjusted(left - whole.left(), 0, 0, 0)
                text = self._quiet_text.replace("No alarms", "No other alarms")
                self._chip(painter, rest, text, theme.PANEL, theme.PANEL, theme.MUTED, 1.3)

    def _chip(self, painter: QPainter, box: QRectF, text: str, fill: str, edge: str, ink: str, size: float) -> None:
        painter.setPen(QPen(QColor(edge), 2))
        painter.setBrush(QColor(fill))
        painter.drawRoundedRect(box, 8, 8)
        font = self.font()
        font.setBold(True)
        fitting = (box.width() - 16) / max(1, QFontMetricsF(font).horizontalAdvance(text))
        font.setPixelSize(max(6, round(self.fontInfo().pixelSize() * min(size, max(0.9, fitting)))))
        painter.setFont(font)
        painter.setPen(QColor(ink))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)
