"""Virtual patients through the whole pipeline, on a worn belt at 40 dB."""

from dataclasses import replace

import numpy as np
import pytest

from app.lungs.findings import Findings
from app.lungs.measures import MEASURES
from app.lungs.state import lung_state
from drivers.frames import Event
from models.noise import add_noise
from simulator.belt.scenarios import PEEP_STEP_S, SCENARIOS
from tests.support import monitored, patient_frames


def raised(analysis):
    return {alarm.name: alarm for alarm in analysis.alarms.history}


@pytest.mark.parametrize("rate", [10, 100])
@pytest.mark.parametrize(
    ("scenario", "condition", "earliest", "latest"),
    [
        ("pneumothorax_left", "pneumothorax_left", 0, 5),
        ("effusion_right", "effusion_right", 0, 10),
        ("apnoea", "apnoea", 17, 22),
        ("ventilation_loss_right", "ventilation_loss_right", 0, 20),
        ("electrode_off", "electrode_off", 0, 2),
    ],
)
def test_each_event_raises_its_alarm_in_time(scenario, condition, earliest, latest, rate):
    alarms = raised(monitored(patient_frames(("healthy", 12), (scenario, latest), rate=rate)))
    assert list(alarms) == [condition]
    assert alarms[condition].start_s > 12 + earliest
    assert alarms[condition].electrodes == SCENARIOS[scenario].electrodes_off


@pytest.mark.parametrize(
    ("scenario", "seconds", "condition"),
    [
        ("existing_pneumothorax_right", 5, "pneumothorax_right"),
        ("apnoea", 23, "apnoea"),
        ("slow_breathing", 50, "rate_low"),
        ("fast_breathing", 15, "rate_high"),
    ],
)
def test_conditions_present_from_the_first_frame(scenario, seconds, condition):
    assert list(raised(monitored(patient_frames((scenario, seconds), rate=10)))) == [condition]


@pytest.mark.parametrize("scenario", ["coughing", "movement", "slipping_belt", "drift", "irregular_breathing"])
def test_nuisances_raise_nothing(scenario):
    assert not raised(monitored(patient_frames((scenario, 70), rate=10, seed=2)))


@pytest.mark.parametrize("snr_db", [40, 30])
def test_noise_neither_hides_nor_ends_an_apnoea_behind_a_thick_chest_wall(snr_db):
    script = ("healthy", 20), ("apnoea", 70)
    analysis = monitored(patient_frames(*script, rate=10, seed=141965009, snr_db=snr_db, variety=0.502))
    (alarm,) = analysis.alarms.history
    assert (alarm.name, alarm.start_s, alarm.end_s) == ("apnoea", pytest.approx(40, abs=2.5), None)
    assert analysis.summary()["breaths"] <= 5


@pytest.mark.parametrize(
    ("probability", "area_cm2", "present"),
    [(0.9, 3, True), (0.9, 0.1, None), (0.7, 3, None), (0.35, 23, True), (0.1, 23, None), (0.35, 3, False)],
)
def test_a_finding_is_weighed_against_its_area_in_the_image(probability, area_cm2, present):
    findings = Findings()
    findings.add(np.full(4, probability), np.full(4, float(area_cm2)))
    assert findings.present == [present] * 4


def test_monitoring_goes_on_with_two_electrodes_off():
    sick = replace(SCENARIOS["two_electrodes_off"], label=1)
    analysis = monitored(patient_frames(("two_electrodes_off", 20), (sick, 5), rate=10))
    assert list(raised(analysis)) == ["electrode_off", "pneumothorax_left"]
    assert analysis.summary()["breaths"] >= 4


def frozen(frames):
    return [replace(frame, readings=frames[0].readings) for frame in frames]


def noisy(frames):
    rng = np.random.default_rng(0)
    return [replace(frame, readings=add_noise(frame.readings, 3, rng)) for frame in frames]


def missing(frames):
    return [replace(frame, readings=frame.readings * np.nan) for frame in frames]


@pytest.mark.parametrize("spoil", [frozen, noisy, missing, lambda frames: [Event(frames[7].time_s, "silence")]])
def test_a_technical_fault_is_neither_apnoea_nor_health_and_clears_nothing(spoil):
    frames = patient_frames(("existing_pneumothorax_right", 6), ("healthy", 30), rate=10)
    analysis = monitored(frames[:60] + spoil(frames[60:]))
    assert {alarm.name for alarm in analysis.alarms.history if alarm.condition.kind == "physiological"} == {
        "pneumothorax_right"
    }
    assert "pneumothorax_right" in analysis.alarms.active
    assert min(alarm.start_s for alarm in analysis.alarms.history if alarm.condition.kind == "technical") < 8
    assert not lung_state("left", analysis.watcher, analysis.alarms.shown(), doubted=False).clear


def test_an_electrode_coming_off_does_not_end_an_apnoea():
    analysis = monitored(
        patient_frames(("healthy", 12), ("apnoea", 23), (replace(SCENARIOS["apnoea"], electrodes_off=(9,)), 6), rate=10)
    )
    assert set(analysis.alarms.active) == {"apnoea", "electrode_off"}


def test_the_summary_has_the_rate_and_share_that_were_simulated():
    summary = monitored(patient_frames((replace(SCENARIOS["healthy"], rate_per_min=15, depths=(1, 0.5)), 60))).summary()
    assert (summary["frames"], summary["duration_s"], summary["breaths"], summary["alarms"]) == (1200, 60, 15, [])
    assert summary["rate_per_min"] == pytest.approx(15, abs=0.3)
    assert summary["left_share"] == pytest.approx(1 / 3, abs=0.08)


def test_a_peep_trial_finds_the_patient_s_best_peep():
    steps = [Event(index * PEEP_STEP_S, "peep_step") for index in range(6)]
    items = sorted([*steps, *patient_frames(("peep_trial", 6 * PEEP_STEP_S), rate=10)], key=lambda item: item.time_s)
    analysis = monitored(items)
    curves = analysis.watcher.history.peep_curves()
    assert curves.peep == pytest.approx([20, 17, 14, 11, 8, 5], abs=0.5)
    assert curves.crossing == pytest.approx(12, abs=2)
    assert analysis.watcher.history.trend[-1].measures[list(MEASURES).index("end_expiratory_change_percent")] < -20
