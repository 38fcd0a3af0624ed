"""The window; the only importer of Qt."""

import ctypes.util
import os
import signal
import sys

from app.pipeline.launch import Launch
from drivers.files.hints import Unstated

_QT_PACKAGES = (
    "libgl1 libegl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)


def run_window(launch: Launch) -> None:
    _check_display()
    try:
        from PyQt6.QtWidgets import QApplication
    except ImportError as error:
        raise ValueError(f"Qt cannot start ({error}); on Debian or Ubuntu: sudo apt install {_QT_PACKAGES}") from error
    from app.window.main_window import MainWindow

    application = QApplication(["ringscope"])
    window = MainWindow(launch)
    try:
        try:
            window.attach(window.launch.start())
        except Unstated as unstated:
            window.commands.ask_about(window.launch, unstated)
        sys.excepthook = lambda kind, error, trace: window.report_failure(error)
        for interrupt in (signal.SIGINT, signal.SIGTERM):
            signal.signal(interrupt, lambda *_: application.exit())
        window.show()
        application.exec()
    finally:
        window.detach()


def _check_display() -> None:
    """Qt would abort the process, with no advice."""
    if sys.platform != "linux" or "QT_QPA_PLATFORM" in os.environ or "WAYLAND_DISPLAY" in os.environ:
        return
    if not os.environ.get("DISPLAY"):
        raise ValueError("there is no display for the window; `ringscope monitor SOURCE --headless` needs none")
    if not all(map(ctypes.util.find_library, ("xcb-cursor", "xcb-icccm", "xcb-keysyms", "xkbcommon-x11"))):
        raise ValueError(f"Qt lacks a system library; on Debian or Ubuntu: sudo apt install {_QT_PACKAGES}")
