import json

import numpy as np
import pytest

from app.calibration.belt import BeltProcedure
from drivers.frames import Device
from models.profiles.belt import pair_order
from tests.support import analyse, patient_frames, refusal, ringscope


def conditions(path, *arguments):
    return [alarm["condition"] for alarm in analyse(path, *arguments)["alarms"]]


def test_calibration_restores_a_raw_belt_s_image(tmp_path):
    def record(name, source):
        ringscope("monitor", source, "--headless", "--seconds", 2, "--record", tmp_path / f"{name}.ring")
        ringscope("reconstruct", tmp_path / f"{name}.ring", "--out", tmp_path / f"{name}.npz")
        return np.load(tmp_path / f"{name}.npz")

    ideal = record("ideal", "sim:belt?seed=2")
    raw = record("raw", "sim:belt/uncalibrated?seed=2")
    assert not raw["trusted"].any()
    assert conditions(tmp_path / "raw.ring") == ["unreliable_image"]
    printed = ringscope("calibrate", "sim:belt/uncalibrated?seed=2")
    assert "PASS: all 992" in printed
    restored = record("restored", "sim:belt/uncalibrated?seed=2")  # applied by itself, and kept in the recording
    assert restored["trusted"].all()
    errors = [np.nanmean(np.abs(each["conductivity"] - ideal["conductivity"])) for each in (restored, raw)]
    assert errors[0] < min(0.03, errors[1] / 3)
    assert "is for device" in refusal(
        "monitor", "sim:belt?seed=1", "--headless", "--calibration", printed.split("Saved ")[1].strip()
    )


def test_a_dead_and_a_drifting_channel_fail(belt_profile):
    empty, filled = (patient_frames((name, 2)) for name in ("empty", "filled"))
    driven, sensing = pair_order(32)
    dead = (driven == 4) | (sensing == 4)
    for index, frame in enumerate(filled):
        frame.readings[dead] = empty[index].readings[dead] = 0
        frame.readings[600] *= 1 + index / 200
    procedure = BeltProcedure(Device(kind="belt", readings=992), belt_profile)
    outcome = procedure.evaluate([empty, filled])
    assert np.flatnonzero(~np.array(outcome.calibration.passed)).tolist() == sorted([*np.flatnonzero(dead), 600])
    assert "Check sensor 5." in outcome.verdict()
    assert not procedure.evaluate([empty, patient_frames(("empty", 2))]).usable


def test_the_bench_is_calibrated_for_one_frequency(tmp_path):
    path = tmp_path / "bench.json"
    scan = ("monitor", "sim:bench/B1", "--headless", "--once")
    assert "PASS: all 240" in ringscope("calibrate", "sim:bench", "--out", path)
    fitted = json.loads(path.read_text())["reference"]
    assert (fitted["mua"], fitted["musp"]) == pytest.approx((0.0079, 0.6), rel=0.1)
    assert "Not calibrated" in ringscope(*scan, "--record", tmp_path / "raw.ring")
    assert conditions(tmp_path / "raw.ring") == ["unreliable_image"]
    ringscope(*scan, "--calibration", path, "--record", tmp_path / "a.ring")
    (found,) = analyse(tmp_path / "a.ring")["inclusions"]
    assert (found["x_mm"], found["y_mm"]) == pytest.approx((-12.5, 0), abs=2)
    assert "is for 20 MHz" in refusal(*scan, "--calibration", path, "--frequency", 50)
    assert "exists" in refusal("calibrate", "sim:bench", "--out", path)
    for suffix in ".pdf", ".png", ".snirf", ".paa", ".npz":
        ringscope("export", tmp_path / "a.ring", "--out", tmp_path / f"a{suffix}")
    assert analyse(tmp_path / "a.npz")["inclusions"] == [found]
