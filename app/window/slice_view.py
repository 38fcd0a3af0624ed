"""An image of a slice, with its outline, sensors, orientation and colour scale."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QBrush, QColor, QImage, QPainter, QPainterPath, QPaintEvent, QPen, QPixmap, QPolygonF
from PyQt6.QtWidgets import QWidget
from scipy.ndimage import distance_transform_edt

from app.instruments.interface import Scale
from app.window import theme

THORAX_MARKS = ("Ventral", "L", "Dorsal", "R")
_CENTRED = Qt.AlignmentFlag.AlignCenter


@dataclass(frozen=True, eq=False)
class Rim:
    """Points are x + iy with y up, and the image spans −1 to 1."""

    outline: np.ndarray
    sensors: np.ndarray
    marks: tuple[str, ...] = ()  # above, right of, below and left of the image


class SliceView(QWidget):
    painted = pyqtSignal()

    def __init__(self, rim: Rim) -> None:
        super().__init__()
        self.rim = rim
        self.image: np.ndarray | None = None
        self.scale, self.doubt = Scale(0, 1, ""), ""
        self.sensor_states: tuple[str, ...] = ()  # "good", "poor", "off" or "active"
        self._note = ""
        self.hatched: np.ndarray | None = None
        self._surround: tuple[object, QPixmap] = None, QPixmap()
        self.setMinimumSize(120, 100)

    def present(self, image: np.ndarray | None, scale: Scale, doubt: str = "") -> None:
        """A doubt greys the image, and is written across it."""
        self.image, self.scale, self.doubt, self._note = image, scale, doubt, ""
        self.update()

    def freeze(self, note: str) -> None:
        """Keep the image in colour, under a note that it is not live."""
        if note != self._note:
            self._note = note
            self.update()

    def point(self, place: complex) -> QPointF:
        centre, radius = self._geometry()
        return centre + QPointF(place.real, -place.imag) * radius

    def paintEvent(self, event: QPaintEvent | None) -> None:
        square = QRectF(self.point(-1 + 1j), self.point(1 - 1j))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            if self.image is None:
                painter.fillRect(square, QColor(theme.BACKGROUND))
            else:
                filled = self.image.ravel()[_nearest_inside(np.isnan(self.image).tobytes(), self.image.shape)]
                shares = np.nan_to_num((filled - self.scale.low) / (self.scale.high - self.scale.low))
                painter.drawImage(square, _coloured(shares, "grey" if self.doubt else self.scale.colours))
            if self.hatched is not None:
                self._hatch(painter, square, self.hatched)
            key = self.size(), self.rim, self.scale, self.sensor_states, self.doubt, self.font().pixelSize()
            if self._surround[0] != key:
                self._surround = key, self._draw_surround()
            painter.drawPixmap(0, 0, self._surround[1])
            if self._note:
                band = QRectF(0, 0, self.width(), 2 * self._line())
                painter.fillRect(band, QColor(theme.VIOLET))
                _write(painter, band, self._note, theme.BACKGROUND, 1.3)
        self.painted.emit()

    def _line(self) -> float:
        return self.fontMetrics().height()

    def _geometry(self) -> tuple[QPointF, float]:
        marked, outline = bool(self.rim.marks), self.rim.outline
        numbered = len(self.rim.sensors) > 0
        margin = self._line() * (0.4 + 1.6 * numbered + 1.3 * marked)
        height = self.height() - 2.6 * self._line()
        radius = min(
            (self.width() / 2 - margin) / outline.real.max(), (height / 2 - margin * numbered - 2) / outline.imag.max()
        )
        return QPointF(self.width() / 2, height / 2), max(1, radius)

    def _hatch(self, painter: QPainter, square: QRectF, pixels: np.ndarray) -> None:
        size, area = square.width() / len(pixels), QPainterPath()
        for y, x in np.argwhere(pixels).tolist():
            area.addRect(square.left() + x * size, square.top() + y * size, size, size)
        painter.fillPath(area, QColor(10, 14, 20, 130))
        painter.fillPath(area, QBrush(QColor(theme.TEXT), Qt.BrushStyle.BDiagPattern))

    def _draw_surround(self) -> QPixmap:
        """All but the image itself, as a stencil that seldom changes."""
        stencil = QPixmap(self.size() * self.devicePixelRatio())
        stencil.setDevicePixelRatio(self.devicePixelRatio())
        stencil.fill(Qt.GlobalColor.transparent)
        body = QPolygonF([self.point(each) for each in self.rim.outline])
        outside = QPainterPath()
        outside.addRect(QRectF(self.rect()))
        outside.addPolygon(body)
        with QPainter(stencil) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.setFont(self.font())
            painter.fillPath(outside, QColor(theme.PANEL))
            painter.setPen(QPen(QColor(theme.MUTED), 1.5))
            painter.drawPolygon(body)
            self._draw_sensors(painter)
            self._draw_scale(painter)
            self._draw_marks(painter, body.boundingRect())
            if self.doubt:
                _write(painter, body.boundingRect().adjusted(30, 0, -30, 0), self.doubt, theme.TEXT, 1.5)
        return stencil

    def _draw_sensors(self, painter: QPainter) -> None:
        line = self._line()
        radius = self._geometry()[1]
        sensors = self.rim.sensors
        colours = {
            "good": theme.GOOD,
            "poor": theme.VIOLET,
            "off": theme.ALARM_COLOURS[theme.Priority.MEDIUM],
            "active": theme.TEXT,
        }
        for index, sensor in enumerate(sensors):
            state = self.sensor_states[index] if self.sensor_states else ""
            along = sensors[(index + 1) % len(sensors)] - sensors[index - 1]
            along, colour = along / abs(along), colours.get(state, "#55657a")
            outward = 1j * along * np.sign((1j * along / sensor).real) * line / radius
            pad = sensor + 0.4 * outward
            half = along * min(0.045, 1.3 / len(sensors))
            pen = QPen(QColor(colour), line * (0.12 if state == "poor" else 0.28), cap=Qt.PenCapStyle.RoundCap)
            painter.setPen(pen)
            for stroke in (0.5 + 0.5j, 0.5 - 0.5j) if state == "off" else (1,):  # a cross, not colour alone
                painter.drawLine(self.point(pad - half * stroke), self.point(pad + half * stroke))
            if state in ("poor", "off") or index % max(1, len(sensors) // 8) == 0:
                place = self.point(sensor + (1.5 if state == "off" else 1.2) * outward)
                box = QRectF(place.x() - line, place.y() - line, 2 * line, 2 * line)
                _write(painter, box, str(index + 1), colour if state in ("poor", "off") else theme.MUTED, 0.85)

    def _draw_marks(self, painter: QPainter, body: QRectF) -> None:
        line = self._line()
        gap = line * (2.3 if len(self.rim.sensors) else 0.8)
        middle = body.center()
        places = (
            (middle.x(), body.top() - gap),
            (body.right() + 1.15 * gap, middle.y()),
            (middle.x(), body.bottom() + gap),
            (body.left() - 1.15 * gap, middle.y()),
        )
        for text, (x, y) in zip(self.rim.marks, places, strict=False):
            large = len(text) == 1 and len(self.rim.sensors) > 0
            _write(painter, QRectF(x - 4 * line, y - line, 8 * line, 2 * line), text, theme.TEXT, 1.7 if large else 1)

    def _draw_scale(self, painter: QPainter) -> None:
        line, scale = self._line(), self.scale
        low, high = (f"{end:.3g}".replace("-", "−") for end in (scale.low, scale.high))
        margin = max(map(painter.fontMetrics().horizontalAdvance, (low, high))) + 0.4 * line
        width = min(0.95 * self.width() - 2 * margin, 22 * line)
        bar = QRectF((self.width() - width) / 2, self.height() - 2.1 * line, width, 0.6 * line)
        painter.drawImage(bar, _coloured(np.linspace(0, 1, 256)[None], "grey" if self.doubt else scale.colours))
        beside = QRectF(0, bar.top() - line, bar.left() - 0.4 * line, 2.6 * line)
        _write(painter, beside, low, theme.MUTED, align=Qt.AlignmentFlag.AlignRight)
        beside.moveRight(self.width())
        _write(painter, beside, high, theme.MUTED, align=Qt.AlignmentFlag.AlignLeft)
        _write(painter, QRectF(0, bar.bottom(), self.width(), 1.5 * line), scale.caption, theme.MUTED)


def _write(
    painter: QPainter, box: QRectF, text: str, colour: str, size: float = 1, align: Qt.AlignmentFlag = _CENTRED
) -> None:
    painter.save()
    font = painter.font()
    font.setPixelSize(round(size * painter.fontInfo().pixelSize()))
    font.setBold(size > 1)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(box, align | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap, text)
    painter.restore()


def _coloured(shares: np.ndarray, colours: str) -> QImage:
    pixels = theme.colour_table(colours)[(255 * shares.clip(0, 1)).astype(np.uint8)]
    return QImage(pixels.tobytes(), pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGB32).copy()


@lru_cache(8)
def _nearest_inside(outside: bytes, shape: tuple[int, int]) -> np.ndarray:
    """For each pixel, the nearest one that has a value, so that colour reaches the outline."""
    nearest = distance_transform_edt(
        np.frombuffer(outside, bool).reshape(shape), return_distances=False, return_indices=True
    )
    return np.ravel_multi_index(tuple(nearest), shape, mode="clip")
