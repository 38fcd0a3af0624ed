"""Impatient users, and things that go wrong behind the window."""

import gc
import signal
import subprocess
import threading
import weakref
from contextlib import closing

import numpy as np
import pytest

from app.pipeline.launch import Launch
from app.window.jobs import Job
from drivers.recording.reader import Recording
from tests.support import COMMAND, frames_in, read_all, wait_for
from tests.window.conftest import banner, choose


def only_idle_threads_since(before):
    return {each.name for each in set(threading.enumerate()) - before} <= {"switchboard_0"}


def test_rapid_changes_of_source_method_and_limits_end_on_the_last_choice(open_window, until, qtbot, recording):
    rng, threads = np.random.default_rng(0), set(threading.enumerate())
    window = open_window("sim:belt")
    sources = ["sim:belt", "sim:belt/apnoea", "sim:bench", "sim:sciospec", str(recording), "sim:nothing"]
    for _ in range(60):
        action, view = rng.integers(4), window.view
        if action == 0:
            window.open(rng.choice(sources).item())
        elif view and action == 1:
            window.post("limits", apnoea=int(rng.integers(10, 40)))
            window.freeze.click()
        elif view:
            quick = [each for each in view.session.instrument.methods if each not in ("lm", "tikhonov")]
            choose(view.method if action == 2 else view.comparison, rng.choice(quick).item())
        qtbot.wait(int(rng.choice([0, 5, 200])))
    window.open("sim:belt/electrode_off")
    until(lambda: window.launch.source == "sim:belt/electrode_off" and "Electrode 8 off" in banner(window))
    window.close()
    wait_for(lambda: only_idle_threads_since(threads))


def test_a_closed_source_s_network_is_let_go(open_window, until, request):
    gc.disable()
    request.addfinalizer(gc.enable)
    window = open_window("sim:belt")
    network = weakref.ref(window.session.instrument.method("ringnet").network)
    window.open("sim:sciospec")
    until(lambda: network() is None)


def exporting(window, recording, folder):
    window.attach(Launch(str(recording)).start())
    window.commands.export.click()
    choose(window.commands.dialog.what, "Frames and images for NumPy and pyEIT (.npz)")
    window.commands.dialog.export_to(folder / "cut short.npz")


STATES = {
    "opening": lambda window, *_: window.open("sim:bench"),
    "without a source": lambda window, *_: window.detach(),
    "frozen": lambda window, *_: window.freeze.click(),
    "computing": lambda window, *_: choose(window.view.method, "landweber"),
    "setting limits": lambda window, *_: window.commands.limits.click(),
    "calibrating": lambda window, *_: (window.commands.calibrate.click(), window.commands.dialog.proceed.click()),
    "exporting": exporting,
}


@pytest.mark.parametrize("state", STATES)
def test_closing_leaves_a_whole_recording_and_nothing_running(open_window, until, qtbot, recording, tmp_path, state):
    threads, folder = set(threading.enumerate()), tmp_path / "out"
    folder.mkdir()
    window = open_window("sim:belt", record=folder / "a.ring")
    session = window.session
    until(lambda: session.analysis.frames > 5)
    STATES[state](window, recording, folder)
    qtbot.wait(20)
    assert window.close()
    assert [path.name for path in folder.iterdir()] == ["a.ring"]
    wait_for(lambda: only_idle_threads_since(threads))
    with closing(Recording(folder / "a.ring")) as file:
        assert len(frames_in(read_all(file))) == session.source.health.frames


def test_ctrl_c_closes_the_window_with_the_recording_whole(tmp_path):
    path = tmp_path / "a.ring"
    with subprocess.Popen([*COMMAND, "monitor", "sim:belt", "--record", path], stderr=subprocess.PIPE) as monitor:
        wait_for(lambda: sum(each.stat().st_size for each in tmp_path.glob("a.ring*")) > 3_000_000, 60)
        monitor.send_signal(signal.SIGINT)
        assert b"Traceback" not in monitor.stderr.read()
    assert monitor.returncode == 0
    assert list(tmp_path.glob("a.ring*")) == [path]
    with closing(Recording(path)) as file:
        assert len(frames_in(read_all(file))) > 20


def test_a_method_that_fails_says_so_on_its_image_while_analysis_goes_on(open_window, until, monkeypatch):
    monkeypatch.setattr("models.belt.linear.Lbp.__call__", lambda *_: 1 / 0)
    window = open_window("sim:belt")
    choose(window.view.method, "lbp")
    until(lambda: window.view.slices[0].doubt == "lbp failed: division by zero")
    before = window.session.analysis.frames
    until(lambda: window.session.analysis.frames > before + 20)


@pytest.mark.parametrize(
    ("part", "alarm"),
    [
        ("drivers.serial_source.SerialSource.read", "No signal"),
        ("app.lungs.watcher.LungWatcher.watch", "No signal"),
        ("drivers.recording.writer.RecordingWriter.write", "Recording failed"),
    ],
)
def test_an_exception_in_any_thread_is_logged_and_raises_an_alarm(
    open_window, until, monkeypatch, caplog, tmp_path, part, alarm
):
    window = open_window("sim:belt", record=tmp_path / "a.ring")
    image = window.view.slices[0]
    until(lambda: image.image is not None and not image.doubt)
    monkeypatch.setattr(part, lambda *_: 1 / 0)
    until(lambda: alarm in banner(window) and bool(image.doubt) == (alarm == "No signal"))
    assert "ZeroDivisionError" in caplog.text


def test_a_cancelled_opening_leaves_the_present_source_running(open_window, until):
    window = open_window("sim:belt")
    session = window.session
    window.open("sim:sciospec")
    window.findChild(Job).canceled.emit()
    until(lambda: not window.findChildren(Job))
    assert window.session is session
    assert session.running
