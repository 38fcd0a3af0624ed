import pytest

from app.instruments.interface import Options
from app.pipeline.launch import Launch
from app.pipeline.session import Plan
from app.window.main_window import MainWindow


@pytest.fixture
def open_window(qtbot):
    windows = []

    def open_window(source, **plan):
        windows.append(window := MainWindow(Launch(str(source), options=Options(), plan=Plan(**plan))))
        window.attach(window.launch.start())
        window.show()
        return window

    yield open_window
    for window in windows:
        assert "Unexpected" not in window.message.text()
        window.shut_down()


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=40_000)


def choose(picker, text):
    assert picker.findText(text) >= 0
    picker.setCurrentText(text)
    picker.activated.emit(picker.currentIndex())


def banner(window):
    return [message.text for message in window.banner.messages]
