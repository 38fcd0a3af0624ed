"""The window; the only importer of Qt."""

import ctypes.util
import importlib
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from app.pipeline.launch import Launch
from drivers.files.hints import Unstated

if TYPE_CHECKING:
    from app.window.main_window import MainWindow

_ADVICE = (
    "on Debian or Ubuntu: sudo apt install libgl1 libegl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0 "
    "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
_TURN_S = 0.001  # how long a busy thread may keep the window's waiting, each time that it leaves Qt


def run_window(launch: Launch) -> None:
    with open_window(launch):
        from PyQt6.QtWidgets import QApplication

        for interrupt in signal.SIGINT, signal.SIGTERM:
            signal.signal(interrupt, lambda *_: QApplication.exit())
        QApplication.exec()


@contextmanager
def open_window(launch: Launch) -> Iterator[MainWindow]:
    check_qt()
    from PyQt6.QtWidgets import QApplication

    from app.window.main_window import MainWindow
    from app.window.memory import prepare_memory

    prepare_memory()
    application = QApplication(["ringscope"])
    window = MainWindow(launch)
    sys.setswitchinterval(_TURN_S)
    try:
        try:
            window.attach(window.launch.start())
        except Unstated as unstated:
            window.commands.ask_about(window.launch, unstated)
        sys.excepthook = lambda kind, error, trace: window.report_failure(error)
        window.show()
        yield window
    finally:
        window.shut_down()
        application.processEvents()


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY", "DISPLAY")))


def check_qt() -> None:
    """Qt itself would abort the process, with no advice."""
    if not has_display():
        raise ValueError("there is no display for the window; `ringscope monitor SOURCE --headless` needs none")
    try:
        importlib.import_module("PyQt6.QtWidgets")
    except ImportError as error:
        raise ValueError(f"Qt cannot start ({error}); {_ADVICE}") from error
    on_x11 = sys.platform == "linux" and not {"QT_QPA_PLATFORM", "WAYLAND_DISPLAY"} & os.environ.keys()
    if on_x11 and not all(map(ctypes.util.find_library, ("xcb-cursor", "xcb-icccm", "xcb-keysyms", "xkbcommon-x11"))):
        raise ValueError(f"Qt lacks a system library; {_ADVICE}")
