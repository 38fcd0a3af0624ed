import signal
import subprocess

import numpy as np
import pytest

from tests.support import COMMAND, RATE_PER_MIN, analyse, refusal, ringscope, wait_for


@pytest.mark.parametrize("where", [("--listen", "0"), ("--pty",)])
def test_from_a_served_belt_to_a_summary(tmp_path, where):
    with subprocess.Popen(
        [*COMMAND, "simulate", "belt", "--seed", "2", *where], stdout=subprocess.PIPE, text=True
    ) as belt:
        try:
            url = belt.stdout.readline().split()[-1]
            assert "0 lost" in ringscope("monitor", url, "--headless", "--seconds", 11, "--record", tmp_path / "a.ring")
        finally:
            belt.terminate()
    summary = analyse(tmp_path / "a.ring")
    assert (summary["frames"], summary["duration_s"], summary["alarms"]) == (1100, 11, [])
    assert summary["rate_per_min"] == pytest.approx(RATE_PER_MIN, abs=0.6)


def test_ctrl_c_leaves_one_whole_file(tmp_path):
    command = [*COMMAND, "monitor", "sim:belt", "--headless", "--record", tmp_path / "a.ring"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as monitor:
        wait_for(lambda: "Recording" in monitor.stdout.readline())
        monitor.send_signal(signal.SIGINT)
        assert "Alarms:" in monitor.stdout.read()
    assert monitor.returncode == 0
    assert [path.name for path in tmp_path.glob("a.ring*")] == ["a.ring"]


def test_reconstruct_follows_the_contract(recording, tmp_path, belt_profile):
    ringscope("reconstruct", recording, "--out", out := tmp_path / "a.npz", "--start", 20, "--end", 35, "--every", 100)
    result = np.load(out)
    assert result["time_s"].tolist() == [20, 25, 30]
    assert result["trusted"].tolist() == [True] * 3
    assert (result["findings"] > 0.5).tolist() == [[False] * 4] * 2 + [[True, False, False, False]]
    for key in "conductivity", "permittivity":
        assert (np.isfinite(result[key]) == belt_profile.outline.mask()).all()
    row, column = np.nonzero(result["conductivity"][0] - result["conductivity"][2] > 0.25)
    assert row.mean() < 30  # the air is ventral, on the image's left
    assert column.mean() < 25


def test_analyse_for_people_and_with_other_limits(recording):
    assert "Right pneumothorax" in ringscope("analyse", recording)
    assert analyse(recording, "--limit", "rate_high=15")["alarms"][0]["condition"] == "rate_high"


def test_ports_copes_with_whatever_there_is():
    assert ringscope("ports").strip()


def test_bad_input_gets_one_line_and_no_output(recording, tmp_path):
    (junk := tmp_path / "junk.onnx").write_text("junk")
    np.savez(short := tmp_path / "short.npz", readings=np.ones((2, 240), complex))
    out = ("--out", tmp_path / "out.npz")
    assert "No such file" in refusal("analyse", tmp_path / "absent.ring")
    assert "choose from" in refusal("reconstruct", recording, *out, "--method", "magic")
    assert "damaged" in refusal("reconstruct", recording, *out, "--network", junk)
    assert "240 readings" in refusal("reconstruct", short, *out)
    assert "no frames" in refusal("reconstruct", recording, *out, "--start", 99)
    assert "not overwritten" in refusal("reconstruct", recording, "--out", recording)
    assert "exists" in refusal("monitor", "sim:belt", "--headless", "--record", junk)
    assert "pneumothorax_left" in refusal("monitor", "sim:belt/flu", "--headless")
    assert "cannot open" in refusal("monitor", tmp_path / "ttyNONE", "--headless")
    assert "motor stalled" in refusal("monitor", "sim:bench/stalled_motor", "--headless", "--once")
    assert "--every" in refusal("reconstruct", recording, *out, "--every", 0)
    assert sorted(path.name for path in tmp_path.iterdir() if path.is_file()) == ["junk.onnx", "short.npz"]


@pytest.mark.parametrize("method", ["facing-net", "tikhonov"])
@pytest.mark.parametrize("wavelength", [785, 808])
def test_the_measured_phantom_s_absorber(shared, tmp_path, method, wavelength):
    folder = shared / "dot" / "nirfast_circle_spec"
    out = tmp_path / "a.npz"
    ringscope(
        "reconstruct",
        folder / "anom.paa",
        "--reference",
        folder / "homog.paa",
        "--frequency",
        100,
        "--wavelength",
        wavelength,
        "--method",
        method,
        "--out",
        out,
    )
    row, column = np.unravel_index(np.nanargmax(np.load(out)["mua"][0]), (64, 64))
    assert abs(complex(column - 31.5, 31.5 - row) * 41 / 32 - (-22 - 1j)) < 8
