import numpy as np
import pytest

from models.belt.solver import BeltSolver
from models.belt.tissues import FLUID, findings_of
from models.fem.electrode_model import COARSE, Placement
from models.profiles import built_in, load_profile
from models.profiles.belt import Layout, as_matrix
from simulator.belt.anatomy import lesion_areas, varied_chest
from simulator.belt.chest import Tank, medium
from simulator.belt.phantom import table_chest
from simulator.belt.samples import solver_for

CASES = {
    "fat": (Tank(),),
    "fluid": (Tank(FLUID),),
    **{f"label_{label}": (table_chest(label),) for label in (0, 2, 4, 15)},
    "label_0_worn": (table_chest(0), Placement(1.1, 0.9, 0.25), 0.1),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(("accurate", "median", "worst"), [(True, 0.007, 0.05), (False, 0.012, 0.07)])
def test_agrees_with_an_independent_solver(shared, belt_profile, case, accurate, median, worst):
    body, *wear = CASES[case]
    readings = solver_for(belt_profile, accurate).readings(medium(body, belt_profile), *wear)
    error = np.abs(readings / np.load(shared / "belt" / "converged.npz")[case] - 1)
    assert np.median(error) < median
    assert error.max() < worst


def test_reciprocity(belt_profile):
    model = BeltSolver(belt_profile, COARSE).model
    rng = np.random.default_rng(0)
    pixels = rng.uniform(5, 90, 1856) - 1j * rng.uniform(0, 200, 1856)
    coupling = rng.uniform(1, 2, 32)
    admittance = model.fields(pixels, coupling)[0]
    np.testing.assert_allclose(admittance, admittance.T, rtol=1e-6)
    assert np.abs(admittance.sum(axis=0)).max() < 1e-4 * np.abs(admittance).max()  # no flux is lost


def test_the_jacobian_matches_finite_differences(belt_profile):
    solver = BeltSolver(belt_profile, COARSE)
    rng = np.random.default_rng(1)
    pixels = rng.uniform(20, 90, 1856) - 1j * rng.uniform(10, 200, 1856)
    change = (rng.normal(size=1856) + 1j * rng.normal(size=1856)) * 0.05
    difference = (solver.linearise(pixels + change)[0] - solver.linearise(pixels - change)[0]) / 2
    assert np.linalg.norm(solver.linearise(pixels)[1] @ change - difference) < 1e-3 * np.linalg.norm(difference)


def test_a_belt_numbered_the_other_way_mirrors_its_readings(belt_profile):
    other = belt_profile.model_copy(
        update={"electrodes": belt_profile.electrodes.model_copy(update={"clockwise": False})}
    )
    usual, reversed_ = (
        as_matrix(solver_for(each).readings(medium(table_chest(4), each)), 32) for each in (belt_profile, other)
    )
    np.testing.assert_allclose(reversed_, usual[np.ix_(-np.arange(32), -np.arange(32))], rtol=1e-3)


def test_each_pair_once_with_the_other_sign(belt_profile):
    other = belt_profile.model_copy(update={"readings": Layout(pairs="once", conjugate=True)})
    whole = solver_for(belt_profile).readings(medium(table_chest(1), belt_profile))
    sent = other.from_whole(whole)
    assert sent[:2].tolist() == whole[:2].conj().tolist()
    assert sent[31] == whole[31].conjugate()  # electrodes 1 and 2
    np.testing.assert_allclose(other.to_whole(sent), whole, rtol=1e-3)


@pytest.mark.parametrize("label", range(16))
def test_a_chest_has_the_lesions_of_its_class(label):
    for chest in table_chest(label), varied_chest(label, np.random.default_rng(label), 1):
        assert ((lesion_areas(chest) > 100) == findings_of(label)).all()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("count = 32", "count = 3", "count"),
        ("version = 1", "version = 2", "version"),
        ("coverage", "cover", "cover"),
        ("=", ":", "line"),
    ],
)
def test_a_wrong_profile_names_its_cause(tmp_path, old, new, cause):
    (path := tmp_path / "mine.toml").write_text(built_in()["belt32"].read_text().replace(old, new))
    with pytest.raises(ValueError, match=cause):
        load_profile(str(path))
