import csv
import json

import numpy as np
import pytest

from app.evaluation.bench import evaluate
from app.evaluation.report import Trial
from models.bench.methods import ALGEBRAIC, NETWORKS
from models.bench.phantom import Inclusion, Phantom
from models.bench.reading import find_inclusions, seen
from models.bench.scan import DETECTOR, PIXELS, SOURCE, Ring, add_noise, strength
from models.bench.scores import score, step
from models.bench.solver import ACCURATE, COARSE, FINE, optical_solver
from models.network import WEIGHTS, Network
from models.profiles import load_profile


def method(name):
    return (
        NETWORKS[name](Network(WEIGHTS / "bench" / f"{name}.onnx"))
        if name in NETWORKS
        else ALGEBRAIC[name](load_profile("bench16"))
    )


def scan(phantom):
    return add_noise(phantom.readings(optical_solver(1.4, FINE)), np.random.default_rng(0))


def test_agrees_with_the_exact_solution(shared):
    for case in json.loads((shared / "dot" / "exact_disc.json").read_text())["cases"]:
        mua, musp, inner = case["mua"], case["musp"], case["inclusion"]
        inclusions = (Inclusion(0, inner["radius_mm"], (inner["mua"] / mua, inner["musp"] / musp)),) if inner else ()
        readings = Phantom(Ring(case["diameter_mm"], case["frequency_mhz"]), mua, musp, inclusions).readings(
            optical_solver(1.4, ACCURATE)
        )
        exact = np.exp(case["log_amplitude"] + 1j * np.radians(case["phase_lag_deg"]))
        error = np.log(readings[:15] / exact)[np.abs(exact) > 1e-6 * np.abs(exact).max()]
        assert np.abs(error.real).max() < 0.01, case["name"]
        assert np.degrees(np.abs(error.imag)).max() < 0.5, case["name"]


@pytest.mark.parametrize("which", [0, 1], ids=["mua", "musp"])
def test_jacobians_match_finite_differences_on_an_ellipse(which):
    solver = optical_solver(1.4, COARSE)
    ring = Ring(80, 60, 56)
    rng = np.random.default_rng(0)
    values = np.array([0.01, 1])[:, None, None] * rng.uniform(0.8, 1.5, (2, len(solver.triangles), 1))
    change = np.zeros_like(values)
    change[which] = 1e-3 * values[which] * rng.random(values[which].shape)
    difference = np.log(solver.readings(ring, *(values + change), 1) / solver.readings(ring, *(values - change), 1)) / 2
    np.testing.assert_allclose(
        solver.linearise(ring, *values, 1)[1 + which] @ change[which, :, 0], difference, rtol=1e-3
    )


def test_light_crosses_an_ellipse_s_short_axis_better():
    solver = optical_solver(1.4)
    oval, narrow, wide = (
        np.abs(solver.readings(ring, 0.01, 1, 1)) for ring in (Ring(80, 20, 50), Ring(50, 20), Ring(80, 20))
    )
    assert oval[15 * 4 + 7] == pytest.approx(narrow[7], rel=0.25)
    assert oval[7] == pytest.approx(wide[7], rel=0.4)


def test_the_paper_s_scores_follow_from_its_parts(shared):
    with (shared / "dot" / "paper_scores.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["inclusions"] == "1"]
    assert len(rows) == 52
    for row in rows:
        size = step(float(row["ro_size"]), contrast := float(row["r_cont"]))
        assert (size, step(size, contrast)) == pytest.approx((float(row["r_size"]), float(row["csd"])), abs=0.02)


def test_half_the_contrast_scores_a_half():
    true, half = (Phantom(Ring(50, 20), 0.01, 1, (Inclusion(9j, 6, contrasts),)) for contrasts in ((3, 5), (2, 5)))
    assert score(half.images(), true) == pytest.approx(np.array([[0.5] * 4, [1] * 4]))


@pytest.mark.parametrize("name", ["facing-net", "tikhonov", "lbp"])
@pytest.mark.parametrize(
    "ring", [Ring(60, 50), Ring(60, 50, rotation_deg=11.25), Ring(70, 50, 54)], ids=["disc", "turned", "oval"]
)
def test_an_inclusion_is_found_where_it_is_with_a_fibre_missing(name, ring):
    readings = scan(Phantom(ring, 0.008, 0.8, (Inclusion(-13 + 9j, 6, (3, 3)),)))
    readings[(SOURCE == 11) | (DETECTOR == 11)] = 0
    images = method(name)(readings, ring)
    assert (np.isfinite(images) == ring.mask).all()
    assert abs(find_inclusions(images, ring)[0].centre - (-13 + 9j)) < (7 if name == "lbp" else 4)


@pytest.mark.parametrize(
    "phantom", [Phantom(Ring(50, 20), 0.006, 0.6), Phantom(Ring(100, 100), 0.01, 1), Phantom(Ring(130, 40), 0.02, 2)]
)
def test_a_homogeneous_phantom_is_flat(phantom):
    images = method("facing-net")(scan(phantom), phantom.ring)
    assert (np.nanmax(images, axis=(1, 2)) < 1.05 * np.nanmin(images, axis=(1, 2))).all()


@pytest.mark.parametrize("which", [0, 1], ids=["absorbs", "scatters"])
def test_an_inclusion_that_changes_one_coefficient_shows_in_that_image_alone(which):
    phantom = Phantom(Ring(60, 80), 0.01, 1, (Inclusion(14 - 6j, 8, (1, 3) if which else (3, 1)),))
    (found,) = find_inclusions(method("facing-net")(scan(phantom), phantom.ring), phantom.ring)
    assert 1.8 < found.contrasts[which] < 3.3
    assert found.contrasts[1 - which] < 1.3


def test_a_long_inclusion_shows_along_its_length():
    phantom = Phantom(Ring(60, 50), 0.008, 0.8, (Inclusion(14j, 7, (3, 3), aspect=4),))
    musp = method("facing-net")(scan(phantom), phantom.ring)[1]
    raised = PIXELS[musp > 1.5 * 0.8]
    assert raised.real.std() > 1.5 * raised.imag.std()


def test_the_middle_of_a_dark_phantom_is_not_seen():
    for phantom, middle_seen in (Phantom(Ring(50, 20), 0.006, 0.6), True), (Phantom(Ring(140, 50), 0.02, 2), False):
        reached = seen(phantom.images(), phantom.ring, strength(scan(phantom), 1e-6), load_profile("bench16"))
        assert reached[32, 32] == middle_seen
        assert reached[32, 61]


@pytest.mark.parametrize(("file", "least"), [("paper", {"A": 0.25, "B": 0.75}), ("drawn", {"random": 0.3})])
def test_the_default_keeps_its_documented_scores(shared, file, least):
    rows = evaluate(Trial(methods=["facing-net"], data=shared / "dot" / f"{file}_scans.npz")).tables[
        "Contrast-size detail"
    ]
    assert {row["cases"] for row in rows} == set(least)
    for row in rows:
        assert min(row["mean CSD μa"], row["mean CSD μs′"]) >= least[row["cases"]]
