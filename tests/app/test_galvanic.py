"""Ordinary EIT: real lungs, a real tank, and what users get wrong."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import loadmat

from app.instruments.interface import Options
from app.pipeline.excerpt import Excerpt
from drivers.files import open_file
from drivers.files.hints import Hints, Unstated
from drivers.wiring import pair_rows
from models.galvanic.segments import score
from models.galvanic.solver import GalvanicSolver
from models.profiles import load_profile
from tests import real_eit
from tests.support import analyse, frames_in, read_all, refusal, ringscope

PLACED = {"first_deg": 0, "clockwise": True}
OUTLINE = load_profile("galvanic").outline
PLACES = OUTLINE.pixel_centres() / 150


@pytest.fixture
def save(tmp_path):
    def save(keys, **changes):
        np.savez(tmp_path / "frames.npz", **keys | changes)
        return tmp_path / "frames.npz"

    return save


def watch(path, limits=None, **hints):
    breaths = []
    with Excerpt(path, Options(hints=Hints(**hints))) as excerpt:
        analysis = excerpt.analyse(
            limits or {}, lambda analysis: setattr(analysis.watcher, "on_breath", lambda each, _: breaths.append(each))
        )
    return analysis.summary(), breaths


def images(path, method="one-step", **options):
    with Excerpt(path, Options(**options)) as excerpt:
        return excerpt.instrument.reconstruct(next(excerpt.batches(size=400)), method)


def centre(image):
    strong = image > 0.5 * np.nanmax(image)
    return np.average(PLACES[strong], weights=image[strong])


def simulated(count, skip, sense_skip=0, spot=0.4 + 0.3j, **placing):
    """Water, then a resistive spot; each sense pair is read in every drive, the driven electrodes' too."""
    profile = load_profile("galvanic")
    electrodes = profile.electrodes.model_copy(update={"count": count, **placing})
    solver = GalvanicSolver(profile.model_copy(update={"electrodes": electrodes}))
    driven, sensed = np.divmod(np.arange(count**2), count)
    drive, sense = pair_rows(driven, driven + 1 + skip, count), pair_rows(sensed, sensed + 1 + sense_skip, count)
    bodies = lambda disc: np.ones(disc.shape), lambda disc: np.where(np.abs(disc - spot) < 0.2, 0.7, 1)
    readings = np.array([np.vecdot(sense @ solver.resistance(body), drive) for body in bodies])
    return {"readings": readings, "drive": drive, "sense": sense}


@pytest.mark.parametrize("method", ["one-step", "lbp"])
@pytest.mark.parametrize(("count", "skip", "sense_skip"), [(8, 0, 0), (13, 2, 0), (16, 7, 0), (32, 4, 4), (48, 0, 0)])
@pytest.mark.parametrize(
    "form", [lambda each: each, np.abs, lambda each: each * -3e4j], ids=["signed", "abs", "complex"]
)
def test_a_spot_is_found_with_any_pattern_and_channels_missing(save, method, count, skip, sense_skip, form):
    keys = simulated(count, skip, sense_skip)
    readings = form(keys["readings"])
    readings[1, ::11] = np.nan
    change = images(save(keys, readings=readings), method)["change"]
    assert np.array_equal(np.isfinite(change[1]), OUTLINE.mask())
    assert not np.nan_to_num(change[0]).any()
    assert abs(centre(-change[1]) - (0.4 + 0.3j)) < (0.12 if method == "one-step" else 0.25)


def test_the_first_electrode_and_the_direction_come_from_the_file_or_the_user(save):
    keys = simulated(16, 0, first_deg=70, clockwise=False)
    stated = images(save(keys, first_electrode_deg=70, clockwise=False))["change"][1]
    assert abs(centre(-stated) - (0.4 + 0.3j)) < 0.1
    told = images(save(keys, first_electrode_deg=5), hints=Hints(first_deg=70, clockwise=False))["change"][1]
    assert np.array_equal(stated, told, equal_nan=True)


def test_the_adult_has_two_lungs_three_tidal_breaths_and_two_holds(shared, save):
    path = save(real_eit.adult(shared))
    summary, breaths = watch(path)
    assert [each.peak_s for each in breaths] == pytest.approx([3.4, 9.8, 15.5, 32.2, 53], abs=0.4)
    assert not summary["alarms"]
    across = np.nanmax(OUTLINE.to_images(breaths[1].tidal_image)[24:40, 8:56], axis=0)
    assert across[20:28].min() < 0.6 * min(across[:20].max(), across[28:].max())
    first, second = analyse(path, "--limit", "apnoea=8")["alarms"]
    assert first["condition"] == second["condition"] == "apnoea"
    assert 18.2 + 7 < first["start_s"] < 29.7 < first["end_s"] < 32.2 + 7 < second["start_s"] < 49.1 < second["end_s"]


@pytest.mark.parametrize(("pig", "rate", "before", "after"), [(1, 14.5, 0.49, 0.35), (3, 13.1, 0.515, 0.36)])
def test_a_pig_s_left_share_falls_after_the_injury(shared, save, pig, rate, before, after):
    control, injury = (watch(save(real_eit.pig(shared, f"{pig}-{state}")))[0] for state in ("control", "injury"))
    assert [control["left_share"], injury["left_share"]] == pytest.approx([before, after], abs=0.08)
    assert [control["rate_per_min"], injury["rate_per_min"]] == pytest.approx([rate, rate], rel=0.1)
    assert not control["alarms"]


@pytest.mark.parametrize(
    ("name", "hints", "rate", "left"),
    [
        ("vivo150905_t1_001", {"rate": 13, "clockwise": False}, 19.4, 0.395),
        ("P04P-1016", {}, 37, 0.31),
        ("p1130107", {}, 42.1, 0.51),
    ],
)
def test_rates_and_shares_of_the_goe_recordings(shared, name, hints, rate, left):
    summary, breaths = watch(shared / f"eit/goe-mf2/{name}.get", **PLACED | hints)
    assert summary["rate_per_min"] == pytest.approx(rate, rel=0.1)
    assert summary["left_share"] == pytest.approx(left, abs=0.08)
    assert min(np.diff([each.peak_s for each in breaths])) > 0.6 * 60 / rate  # no PEEP step comes between two


def test_the_agar_heart_and_lungs(shared, save):
    change = images(save(real_eit.agar(shared)))["change"][1]
    assert abs(centre(change) - (0.01 - 0.38j)) < 0.15
    assert abs(centre(-change * (PLACES.real < 0)) - (-0.42 + 0.14j)) < 0.15
    assert abs(centre(-change * (PLACES.real > 0)) - (0.46 + 0.12j)) < 0.15


def test_a_get_file_is_asked_about_and_not_guessed_at(shared, tmp_path):
    path = shared / "eit/goe-mf2/vivo150905_t1_001.get"
    with pytest.raises(Unstated, match="--rate"):
        open_file(path, Hints())
    assert "--first-deg, --clockwise or --anticlockwise" in refusal("analyse", path, "--rate", 13)
    frames = frames_in(read_all(open_file(path, Hints(rate=13))))
    assert (len(frames), frames[0].readings[0]) == (750, pytest.approx(1.3752478))
    shutil.copy(path, tmp_path / "A.GET")
    (tmp_path / "a.prl").write_bytes(b"\xef\xbb\xbfTitle \xb5\r\n\r\nFRAMERATE=12,5 per second\r\n")
    assert open_file(tmp_path / "A.GET", Hints()).duration_s == 749 / 12.5


def test_the_draeger_file_and_its_export_without_the_patient_s_name(shared, tmp_path):
    content = (shared / "eit/draeger-raw/ID_SC_10_60.eit").read_bytes()
    (path := tmp_path / "bed.eit").write_bytes(
        content.replace(b"Name                :     ", b"Name                : Ada ")
    )
    frames = frames_in(read_all(open_file(path, Hints())))
    assert (len(frames), frames[-1].time_s) == (60, pytest.approx(2.95))
    assert frames[0].readings[:3] == pytest.approx([0.0425539, 0.0116706, 0.0053378], abs=1e-7)
    assert watch(path, **PLACED)[0]["rate_per_min"] is None
    ringscope("export", path, "--out", out := tmp_path / "out.npz", "--first-deg", 30, "--anticlockwise")
    assert b"Ada " not in out.read_bytes()
    assert images(out)["change"] == pytest.approx(np.load(out)["change"], abs=1e-5, nan_ok=True)


@given(st.sampled_from([".get", ".eit", ".mat"]), st.integers(0, 20_000), st.integers(0, 200), st.binary(max_size=8))
def test_a_damaged_file_is_read_or_refused(shared, tmp_path_factory, suffix, length, place, damage):
    content = bytearray(next(shared.glob(f"eit/*/*{suffix}")).read_bytes()[: length // 1024 * 1024 or length])
    content[place : place + len(damage)] = damage
    (path := tmp_path_factory.mktemp("damaged") / f"file{suffix}").write_bytes(content)
    try:
        outcome = len(frames_in(read_all(open_file(path, Hints(rate=13)))))
    except ValueError as error:
        outcome = str(path) in str(error)
    assert outcome


@pytest.mark.parametrize(
    "reorder",
    [
        lambda table: np.array([np.roll(row, index) for index, row in enumerate(table)]),
        lambda table: table[:, ::-1],
        np.transpose,
        lambda table: np.roll(table, 1),
    ],
    ids=["rotated", "reversed", "transposed", "shifted"],
)
def test_readings_in_another_order_are_refused(shared, save, reorder):
    source = open_file(shared / "eit/goe-mf2/P04P-1016.get", Hints())
    drive, sense = source.device.wiring.matrices()
    neonate = {
        "readings": np.array([each.readings for each in frames_in(source.read(9))]),
        "drive": drive,
        "sense": sense,
    }
    for keys, drives in (neonate, 16), (real_eit.adult(shared), 32):
        order = reorder(np.arange(len(keys["drive"])).reshape(drives, -1)).ravel()
        with pytest.raises(ValueError, match="do not fit the stated pattern"):
            images(save(keys, readings=keys["readings"][:9, order], time_s=np.arange(9)))


def test_a_bad_signal_raises_a_technical_alarm_and_makes_no_breaths(shared, save):
    keys, rng = real_eit.pig(shared, "1-control"), np.random.default_rng(0)
    readings = keys["readings"]
    readings[40:70, (keys["drive"][:, 5] != 0) | (keys["sense"][:, 5] != 0)] *= 0.02
    readings[100:130] *= rng.lognormal(0, 0.2, (30, 104))
    readings[160:190] = rng.permuted(readings[160:190], axis=1)
    summary, breaths = watch(save(keys))
    found = [(each["condition"], round(each["start_s"], -1), each.get("electrodes")) for each in summary["alarms"]]
    assert found[:3] == [("electrode_off", 40, [5]), ("unreliable_image", 100, None), ("unreliable_image", 160, None)]
    assert not any(101 < each.peak_s < 130 or 161 < each.peak_s < 190 for each in breaths)
    assert sum(45 < each.peak_s < 70 for each in breaths) >= 5


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"sense": np.zeros((3, 8))}, "a row for each"),
        ({"drive": np.ones((64, 8))}, "add up to zero"),
        ({"drive": np.zeros((64, 9))}, "must both be"),
        ({"clockwise": "no"}, "boolean"),
        ({"readings": np.full((2, 64), np.nan)}, "missing"),
        ({"readings": np.ones((2, 64))}, "do not fit"),
    ],
)
def test_a_malformed_npz_is_refused_by_its_cause(save, changes, cause):
    with pytest.raises(ValueError, match=cause):
        images(save(simulated(8, 0), **changes))


def test_the_contest_s_score(shared):
    truth = loadmat(shared / "eit/ktc2023/training/true1.mat")["truth"]
    assert [score(truth, each) for each in (truth, truth[:, ::-1], 0 * truth)] == pytest.approx(
        [1, -0.0376, 0.0108], abs=1e-4
    )


def test_the_contest_s_files_give_segments_that_beat_the_winner(shared, tmp_path):
    folder, out = shared / "eit/ktc2023", tmp_path / "out.npz"
    data, reference = folder / "training/data2.mat", folder / "ref.mat"
    ringscope("reconstruct", data, "--profile", "ktc2023", "--reference", reference, "--out", out)
    result = np.load(out)
    assert (result["change"].shape, result["segments"].shape) == ((1, 64, 64), (1, 256, 256))
    assert not images(reference, "tank-net", profile="ktc2023", reference=reference)["segments"].any()
    assert "--reference" in refusal("reconstruct", data, "--profile", "ktc2023", "--out", out)
    ringscope("evaluate", "tank", "--data", folder, "--out", tmp_path)
    means = json.loads((tmp_path / "tables.json").read_text())["Means"]
    assert [(each["set"], each["targets"]) for each in means] == [("evaluation", 7), ("training", 4)]
    assert min(each["score"] for each in means) > 0.726


def test_a_tank_is_shown_with_electrodes_lost_but_a_chest_is_not(shared, save):
    folder = shared / "eit/ktc2023"
    with Excerpt(folder / "evaluation/level4/data1.mat", Options("ktc2023", reference=folder / "ref.mat")) as tank:
        assert tank.instrument.observe(next(tank.batches())).usable.all()
    keys = simulated(32, 4, 4)
    keys["readings"][1, keys["drive"][:, :6].any(axis=1) | keys["sense"][:, :6].any(axis=1)] = np.nan
    with Excerpt(save(keys), Options()) as chest:
        assert chest.instrument.observe(next(chest.batches())).usable.tolist() == [True, False]


@pytest.mark.parametrize("suffix", [".pdf", ".png", ".gif", ".bin", ".csv", ".mat"])
def test_a_galvanic_file_has_every_export(shared, tmp_path, suffix):
    placed = "--first-deg", 0, "--clockwise"
    ringscope("export", shared / "eit/goe-mf2/P04P-1016.get", "--end", 8, "--out", tmp_path / f"a{suffix}", *placed)
    assert (tmp_path / f"a{suffix}").stat().st_size > 500


def test_a_sciospec_recording_replays_with_its_alarm(tmp_path):
    path = tmp_path / "sciospec.ring"
    ringscope("monitor", "sim:sciospec/electrode_off?electrodes=16", "--headless", "--seconds", 5, "--record", path)
    assert [(each["condition"], each["electrodes"]) for each in analyse(path)["alarms"] if "electrodes" in each] == [
        ("electrode_off", [7])
    ]
