import numpy as np
import pytest

from app.evaluation.belt import finding_scores
from models.belt.methods import ALGEBRAIC, NETWORKS
from models.belt.scores import image_scores
from models.belt.tissues import FLUID
from models.network import WEIGHTS, Network
from models.noise import add_noise
from models.profiles.belt import pair_order
from simulator.belt.chest import Tank, medium
from simulator.belt.phantom import table_chest
from simulator.belt.samples import solver_for


def network(name):
    return NETWORKS[name](Network(WEIGHTS / "belt" / f"{name}.onnx"))


@pytest.fixture(scope="module")
def ringnet():
    return network("ringnet")


def run(method, shared, name, snr_db, profile):
    data = np.load(shared / "belt" / f"{name}.npz")
    result = method(add_noise(data["readings"], snr_db, np.random.default_rng(0)))
    return result, image_scores(result["conductivity"], data["conductivity"].astype(np.float32), profile), data["label"]


@pytest.mark.parametrize(("name", "rmse", "right"), [("ideal", 14.6, 99), ("worn", 9, 99), ("stranger", 22, 80)])
def test_ringnet_on_an_independent_solver_s_chests(ringnet, shared, belt_profile, name, rmse, right):
    result, scores, labels = run(ringnet, shared, name, 60 if name == "ideal" else 40, belt_profile)
    chests = labels < 16
    findings = finding_scores({key: values[chests] for key, values in result.items()}, labels[chests])
    assert scores["RMSE"][chests].mean() <= rmse
    assert findings["right, trusted"] >= right
    assert findings["wrong, trusted"] <= 2
    assert not result["trusted"][~chests].any()


@pytest.mark.parametrize(("snr_db", "rmse"), [(60, 6), (30, 8), (10, 17.5)])
def test_ringnet_ideal(shared, belt_profile, snr_db, rmse):
    assert run(network("ringnet-ideal"), shared, "ideal", snr_db, belt_profile)[1]["RMSE"].mean() <= rmse


@pytest.mark.parametrize("name", ["fcnn", "cgan", "fcnn-30db", "cgan-30db"])
def test_the_paper_s_networks(shared, belt_profile, name):
    assert run(network(name), shared, "ideal", 60, belt_profile)[1]["RMSE"].mean() < 22


def test_lbp_correlates_with_the_truth(shared, belt_profile):
    _, scores, labels = run(ALGEBRAIC["lbp"](belt_profile), shared, "ideal", 60, belt_profile)
    assert scores["CC"][labels < 16].mean() >= 0.4


@pytest.mark.parametrize("name", ALGEBRAIC)
def test_algebraic_methods_put_an_effusion_on_its_side_even_with_readings_missing(belt_profile, name):
    readings = np.array(
        [solver_for(belt_profile).readings(medium(table_chest(label), belt_profile)) for label in (8, 2)]
    )
    readings[1, :3] = np.nan
    pixels = ALGEBRAIC[name](belt_profile)(readings)["conductivity"]
    x = belt_profile.outline.pixel_centres()[belt_profile.outline.mask()].real
    right, left = (pixels[:, side].max(axis=1) for side in (x < -40, x > 40))
    assert np.isfinite(pixels).all()
    assert right[0] > left[0]
    assert left[1] > right[1]


def test_a_bad_signal_is_finite_and_never_trusted(ringnet, belt_profile):
    rng, (driven, sensing) = np.random.default_rng(0), pair_order(32)
    chest, tank = (
        add_noise(solver_for(belt_profile).readings(medium(body, belt_profile)), 40, rng)
        for body in (table_chest(4), Tank(FLUID))
    )
    two_dead = np.where(np.isin(driven, [3, 20]) | np.isin(sensing, [3, 20]), np.nan, chest)
    good = ringnet(np.array([chest, two_dead]))
    assert good["trusted"].all()
    assert (good["findings"] > 0.5).tolist() == [[True, False, False, False]] * 2

    half_missing = np.where(driven < 16, np.inf, chest)
    bad = [
        tank,
        chest * np.nan,
        0 * chest,
        1000 * chest,
        chest.conj(),
        np.roll(chest, 8 * 31),
        rng.permutation(chest),
        half_missing,
    ]
    saturated = [chest / np.maximum(1, np.abs(chest) / np.quantile(np.abs(chest), share)) for share in (0.97, 0.85)]
    result = ringnet(np.array([*bad, saturated[0], add_noise(saturated[1], 40, rng), add_noise(chest, 5, rng)]))
    assert not result["trusted"].any()
    assert np.isfinite(result["conductivity"]).all()


def test_all_weights_stay_under_50_mb():
    assert sum(path.stat().st_size for path in WEIGHTS.rglob("*.onnx")) < 50e6
