from contextlib import closing

import numpy as np
from PyQt6.QtWidgets import QMessageBox

from app.settings import load_settings, settings_path
from drivers.recording.reader import Recording
from simulator.devices import virtual_device
from simulator.server import Server
from tests.window.conftest import banner, choose


def brightness(view, place):
    return view.grab().toImage().pixelColor(view.point(place).toPoint()).lightness()


def test_a_right_pneumothorax_darkens_the_image_s_left_and_alarms(open_window, until, tmp_path):
    window = open_window("sim:belt", record=tmp_path / "a.ring")
    view, image = window.view, window.view.slices[0]
    until(lambda: view.cards["right"].state.text() == "No air or fluid")
    assert window.sources.badge.text() == "SIMULATED"
    before = brightness(image, -0.48 + 0.22j), brightness(image, 0.48 + 0.1j)

    choose(window.sources.scenario, "pneumothorax right")
    until(lambda: "Right pneumothorax" in banner(window) and brightness(image, -0.48 + 0.22j) < 0.5 * before[0])
    assert brightness(image, 0.48 + 0.1j) > 0.7 * before[1]
    assert [card.state.text() for card in view.cards.values()] == ["Pneumothorax", "No air or fluid"]
    until(lambda: view.live.rate.text().isdigit())

    window.acknowledge.click()
    until(lambda: not window.banner.messages[0].flashing)
    window.pause_audio.click()
    until(lambda: "paused" in window.pause_audio.text())
    window.close()
    with closing(Recording(tmp_path / "a.ring")) as file:
        assert {"scenario", "alarm", "acknowledge", "pause_audio"} <= {event.kind for event in file.events}


def test_every_method_mode_and_tab_draws_while_analysis_goes_on(open_window, until, qtbot):
    window = open_window("sim:belt")
    view = window.view
    for method in window.session.instrument.methods:
        choose(view.method, method)
        until(lambda method=method: f"({method})" in view.slices[0].scale.caption and not view.slices[0].doubt)
    choose(view.method, "lbp")
    choose(view.comparison, "ringnet")
    choose(view.mode, "Change")
    until(lambda: all("Change" in each.scale.caption and not each.doubt for each in view.slices))
    assert np.nanmax(np.abs(view.slices[1].image)) < 1
    for mode in "Tidal", "Delay", "Permittivity":
        choose(view.mode, mode)
        until(lambda mode=mode: mode.lower() in view.slices[1].scale.caption.lower())
    window.post("mark", text="{braces}")
    for tab in 2, 3, 1:
        view.tabs.setCurrentIndex(tab)
        qtbot.wait(200)
    until(lambda: view.trends.content.images[2].image is not None)
    assert view.log.count()


def test_a_frozen_screen_still_alarms_and_a_dead_stream_greys_the_image(open_window, until):
    window = open_window("sim:belt")
    image = window.view.slices[0]
    until(lambda: image.image is not None)
    window.freeze.click()
    held = image.image
    choose(window.sources.scenario, "electrode off")
    until(lambda: "Electrode 8 off" in banner(window))
    assert image.image is held
    window.freeze.click()
    until(lambda: image.sensor_states[7] == "off")
    choose(window.sources.scenario, "stream stops")
    until(lambda: "No signal" in banner(window) and image.doubt)
    assert (window.view.cards["left"].state.text(), window.view.live.rate.text()) == ("Unknown", "–")


def test_limits_are_remembered_and_damaged_settings_are_reported(open_window, until):
    settings_path().parent.mkdir(parents=True)
    settings_path().write_bytes(b"\xff\0")
    window = open_window("sim:belt")
    assert "damaged" in window.message.text()
    window.commands.limits.click()
    window.commands.dialog.boxes["apnoea"].setValue(12)
    window.commands.dialog.accept()
    until(lambda: window.session.analysis.limits.apnoea == 12)
    assert load_settings()[0].limits.apnoea == open_window("sim:belt").session.analysis.limits.apnoea == 12


def test_closing_on_hardware_asks_first(open_window, monkeypatch):
    device = virtual_device("belt", "", None, {})
    device.device = device.device.model_copy(update={"simulated": False})
    with closing(Server(device, None).start()) as server:
        window = open_window(server.url)
        assert window.sources.badge.text() == "LIVE"
        for answer in QMessageBox.StandardButton.No, QMessageBox.StandardButton.Yes:
            monkeypatch.setattr(QMessageBox, "question", lambda *_, answer=answer: answer)
            assert window.close() == (answer == QMessageBox.StandardButton.Yes)


def test_a_view_that_fails_is_taken_down_with_an_alarm(open_window, until):
    window = open_window("sim:belt")
    window.view.draw_images = lambda: 1 / 0
    until(lambda: "No signal" in banner(window))
    assert window.view.isHidden()
    assert "ZeroDivisionError" in window.message.text()
    window.tell("")


def test_the_bench_is_calibrated_in_the_window_and_then_shows_its_inclusion(open_window, until):
    window = open_window("sim:bench/B1")
    until(lambda: window.view.slices[0].doubt == "Not calibrated")
    assert window.view.findings.text() == "Findings withheld"
    window.commands.calibrate.click()
    dialog, first = window.commands.dialog, window.view
    dialog.proceed.click()
    until(lambda: dialog.outcome)
    dialog.proceed.click()
    until(lambda: window.view not in (None, first) and window.view.findings.text().startswith("1.  (-1"))
    assert "calibrated 20" in window.status.link.text()
