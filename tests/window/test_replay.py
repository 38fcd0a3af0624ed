import numpy as np
from PyQt6.QtCore import QMimeData, QPointF, Qt, QUrl
from PyQt6.QtGui import QDropEvent

from drivers.files.paa import write_paa
from models.bench.scan import Ring
from models.bench.solver import optical_solver
from tests.window.conftest import banner, choose


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    )


def test_a_dropped_recording_plays_seeks_steps_and_exports(open_window, until, recording, tmp_path):
    window = open_window("sim:belt")
    drop(window, recording)
    until(lambda: window.replay)
    bar, analysis = window.replay, window.session.analysis
    assert window.sources.badge.text() == "REPLAY · SIMULATED"

    choose(bar.speed, "16×")
    until(lambda: analysis.frames == 800 and bar.play.text() == "Play")
    assert [alarm.as_json() for alarm in analysis.alarms.history] == [alarm.as_json() for alarm in bar.player.logged]

    def shown_at(time_s):
        until(lambda: analysis.watcher.latest and analysis.watcher.latest.frame.time_s == time_s)

    choose(bar.jump, "0:03  Mark")
    shown_at(3)
    until(lambda: not banner(window))
    for frames, time_s in (1, 3.05), (-1, 3):
        bar.player.step(frames)
        shown_at(time_s)
    bar.player.seek(35)
    shown_at(35)
    until(lambda: "Right pneumothorax" in banner(window))

    window.commands.export.click()
    dialog = window.commands.dialog
    choose(dialog.what, "Frames and images for NumPy and pyEIT (.npz)")
    dialog.end.setValue(2)
    dialog.export_to(tmp_path / "a.npz")
    until(lambda: "Wrote" in window.message.text())
    assert len(np.load(tmp_path / "a.npz")["readings"]) == 40


def test_a_bad_file_is_reported_and_monitoring_goes_on(open_window, until, tmp_path):
    window = open_window("sim:belt")
    (path := tmp_path / "<b>.ring").write_text("not a recording")
    drop(window, path)
    until(lambda: "<b>.ring is no Ringscope recording" in window.message.text())
    assert window.session.connection.live


def test_what_a_file_lacks_is_asked_for(open_window, until, tmp_path):
    write_paa(tmp_path / "a.paa", optical_solver(1.4).readings(Ring(60, 100), 0.01, 1, 1))
    window = open_window("sim:belt")
    drop(window, tmp_path / "a.paa")
    until(lambda: window.commands.dialog)
    window.commands.dialog.fields["frequency"].setValue(100)
    window.commands.dialog.fields["diameter"].setValue(60)
    window.commands.dialog.accept()
    until(lambda: window.replay and window.view.slices[0].image is not None)
    assert abs(np.nanmedian(window.view.slices[0].image) - 0.01) < 5e-4
