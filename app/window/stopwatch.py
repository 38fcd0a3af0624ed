"""Times the real window for `ringscope benchmark`. Each function takes a process of its own."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import psutil
from PyQt6.QtCore import QEventLoop, Qt, QTimer
from PyQt6.QtWidgets import QComboBox

from app.instruments.interface import Options
from app.pipeline.launch import Launch
from app.pipeline.session import Plan, Session
from app.pipeline.sources import Connection
from app.tables import Row
from app.window import open_window
from app.window.jobs import Job
from app.window.lungs.view import LungView
from app.window.main_window import MainWindow

type Action = tuple[str, Callable[[], object]]


def first_image(launch: Launch) -> float:
    """The Unix time at which it is painted."""
    with open_window(launch) as window:
        paints = _log_paints(window)
        _spin_until(lambda: bool(paints))
    return paints[0][0]


def streaming(launch: Launch, seconds: float) -> Row:
    """A frame's latency runs from when the device was due to send it, until it or a newer one is painted."""
    with open_window(launch) as window:
        session = cast(Session, window.session)
        _spin(2)
        arrivals, paints = list[tuple[float, float]](), _log_paints(window)
        session.tap = lambda frame: arrivals.append((frame.wall_time, frame.time_s))
        used = time.process_time()
        _spin(seconds)
        cores, session.tap = (time.process_time() - used) / seconds, None
        _spin(0.2)
        megabytes = _megabytes()
    (arrived, due), (painted, shown) = np.array(arrivals).T, np.array(paints).T
    latency = painted[np.searchsorted(shown, due)] - due - (arrived - due).min()
    return {
        "not analysed": session.source.health.lost + session.source.health.frames - session.analysis.frames,
        "images/s": len(np.unique(shown[shown <= due[-1]])) / seconds,
        "cores": cores,
        "MB": megabytes,
        "latency, ms: median": 1e3 * np.median(latency),
        "99%": 1e3 * np.percentile(latency, 99),
    }


def memory(connect: Callable[[], Connection], hours: float) -> list[Row]:
    """With the window open on a source that runs at full speed."""
    with open_window(Launch("sim:belt")) as window:
        window.attach(session := Session(connect(), Options(), Plan()))
        rows = list[Row]()
        for hour in hours * np.array([1, 3, 6, 12, 24]) / 24:
            _spin_until(lambda hour=hour: session.analysis.alarms.now >= 3600 * hour or not session.running)  # type: ignore[misc]
            rows.append({"hours": session.analysis.alarms.now / 3600, "MB": _megabytes()})
    return rows


def actions(launch: Launch, recording: Path) -> list[Row]:
    """The longest that the window does not answer, from each action until its work is done."""
    longest: dict[str, float] = {}
    with open_window(launch) as window:
        beats, pulse = list[float](), QTimer()
        pulse.timeout.connect(lambda: beats.append(time.perf_counter()))
        pulse.start(2)
        _spin(2)
        for name, act in _actions(window, recording):
            beats[:] = [time.perf_counter()]
            act()
            _spin_until(lambda: not window.findChildren(Job))
            _spin(0.3)
            longest[name] = max(longest.get(name, 0), 1e3 * np.diff(beats).max())
    return [{"action": name, "longest pause, ms": pause} for name, pause in longest.items()]


def _actions(window: MainWindow, recording: Path) -> Iterator[Action]:
    view, commands = cast(LungView, window.view), window.commands
    for name, picker in ("choose a method", view.method), ("choose an image", view.mode), ("compare", view.comparison):
        yield from ((name, partial(_pick, picker, index)) for index in range(picker.count())[::-1])
    yield from (("open a tab", partial(view.tabs.setCurrentIndex, tab)) for tab in range(view.tabs.count())[::-1])
    yield "resize", partial(window.resize, 1920, 1080)
    yield "resize", partial(window.resize, 1280, 720)
    yield from (("open a dialog", each.click) for each in commands.buttons if each is not commands.record)
    for source in "sim:bench", "sim:sciospec", "sim:belt":
        yield "change the source", partial(window.open, source)
    yield "open a recording", partial(window.open, str(recording))
    if replay := window.replay:
        yield "seek", partial(replay.player.seek, replay.player.file.duration_s / 2)
    yield "open a dialog", commands.export.click
    if export := getattr(commands.dialog, "export_to", None):
        _pick(commands.dialog.what, 1)  # type: ignore[union-attr]
        commands.dialog.end.setValue(20)  # type: ignore[union-attr]
        yield "export a report", partial(export, recording.with_suffix(".pdf"))


def _pick(picker: QComboBox, index: int) -> None:
    picker.setCurrentIndex(index)
    picker.activated.emit(index)


def _log_paints(window: MainWindow) -> list[tuple[float, float]]:
    """Fills with the Unix time at which each paint has reached the screen, and the time of its frame."""
    view, paints = cast(LungView, window.view), list[tuple[float, float]]()

    def note() -> None:
        if shown := view.shown:
            QTimer.singleShot(0, lambda: paints.append((time.time(), shown.frame.time_s)))

    view.slices[0].painted.connect(note)
    return paints


def _spin(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1e3 * seconds), Qt.TimerType.PreciseTimer, loop.quit)
    loop.exec()


def _spin_until(condition: Callable[[], bool]) -> None:
    while not condition():
        _spin(0.05)


def _megabytes() -> int:
    return round(psutil.Process().memory_info().rss / 1e6)
