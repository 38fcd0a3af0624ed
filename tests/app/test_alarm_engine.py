import numpy as np
import pytest

from app.alarms.conditions import Priority
from app.alarms.engine import AlarmEngine, logged_alarms
from app.alarms.limits import Limits, parse_limits
from app.alarms.messages import messages
from app.alarms.tones import SAMPLE_RATE, burst, lit
from app.settings import Settings, load_settings, save_settings, settings_path


def hold(engine, seconds, **verdicts):
    for time_s in engine.now + np.arange(0, seconds + 0.01, 0.25):
        engine.update(time_s, verdicts)


def test_delays_doubt_latching_and_the_log():
    engine = AlarmEngine((log := []).append)
    hold(engine, 0.5, pneumothorax_left=True)
    hold(engine, 0.5, pneumothorax_left=False)
    assert not engine.shown()
    hold(engine, 2, pneumothorax_left=True)
    hold(engine, 60, pneumothorax_left=None)
    assert "pneumothorax_left" in engine.active
    hold(engine, 4, pneumothorax_left=False)
    assert [each.text for each in messages(engine.shown())] == ["Left pneumothorax (ended)"]
    engine.acknowledge()
    assert not engine.shown()
    assert [(each.start_s, each.end_s) for each in logged_alarms(log)] == [(2, 66)]


def test_the_audio_pause_ends_by_itself_or_with_a_new_alarm():
    engine = AlarmEngine(lambda event: None)
    hold(engine, 4, effusion_left=True)
    engine.pause_audio()
    hold(engine, 119)
    assert engine.audible() is None
    hold(engine, 2)
    assert engine.audible() == Priority.MEDIUM
    engine.pause_audio()
    hold(engine, 1, apnoea=True)
    assert engine.audible() == Priority.HIGH


def test_air_and_fluid_on_one_side_are_one_message():
    engine = AlarmEngine(lambda event: None)
    hold(engine, 4, electrode_off=(7,), effusion_right=True, effusion_left=True, pneumothorax_right=True)
    assert [each.text for each in messages(engine.shown())] == [
        "Right hydropneumothorax",
        "Electrode 8 off",
        "Left effusion",
    ]


@pytest.mark.parametrize(
    ("priority", "pulses", "flashes"), [(Priority.HIGH, 10, 20), (Priority.MEDIUM, 3, 6), (Priority.LOW, 1, 0)]
)
def test_tones_and_flashes(priority, pulses, flashes):
    sounding = np.convolve(np.abs(burst(priority)), np.ones(SAMPLE_RATE // 100)) > 0
    assert (np.diff(sounding, prepend=False, append=False)).sum() == 2 * pulses
    assert np.diff([lit(priority, time_s) for time_s in np.arange(0.01, 10.1, 0.02)]).sum() == 2 * flashes


@pytest.mark.parametrize("text", ["apnoea=0", "apnoea=nan", "apnoea", "rate_low=40", "colour=3", "preset=cat"])
def test_unsafe_limits_are_refused(text):
    with pytest.raises(ValueError, match=r"limit|preset"):
        Limits().changed(parse_limits([text]))


def test_settings_are_remembered_and_a_damaged_file_is_kept():
    save_settings(Settings(limits=Limits().changed(parse_limits(["Apnoea = 12", "preset=child"]))))
    assert load_settings() == (Settings(limits=Limits(apnoea=12, rate_low=12, rate_high=50)), "")
    settings_path().write_text('{"limits": {"apnoea": 9999}}')
    settings, complaint = load_settings()
    assert settings == Settings()
    assert "damaged" in complaint
    save_settings(settings)
    assert "9999" in settings_path().with_suffix(".unreadable").read_text()
