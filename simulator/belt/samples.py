"""The frames of the belt's data sets, each with its true images."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from models.belt.solver import BeltSolver
from models.belt.tissues import ELLIPSES, FOREIGN
from models.fem.electrode_model import ACCURATE, FAST
from models.profiles.belt import BeltProfile, reciprocal_pairs
from simulator.belt.anatomy import Marble, varied_chest, with_foreign_object, without_lungs
from simulator.belt.chest import Body, medium
from simulator.belt.phantom import random_ellipses, table_chest
from simulator.belt.wear import Wear, draw_wear

type Case = tuple[int, Body, Wear]


def paper(rng: np.random.Generator, electrodes: int) -> Case:
    """The paper's 17 classes in its proportions, on an ideal belt."""
    if rng.random() < 44 / 194:
        return ELLIPSES, random_ellipses(rng), Wear()
    label = int(rng.integers(16))
    return label, table_chest(label, rng.uniform), Wear()


def bedside(rng: np.random.Generator, electrodes: int) -> Case:
    """From the table's chests to very different ones, worn; a few are no chest, or have electrodes off."""
    label = 0 if rng.random() < 0.1 else int(rng.integers(16))
    variety = rng.choice([0, rng.random(), 1], p=[0.3, 0.25, 0.45])
    chest = varied_chest(label, rng, variety)
    wear = draw_wear(rng, electrodes, variety * (rng.random() < 0.6))
    share = rng.random()
    if share < 0.007:
        return FOREIGN, without_lungs(chest), wear
    if share < 0.05:
        return FOREIGN, Marble(rng) if share < 0.035 else with_foreign_object(chest, rng), wear
    if share < 0.1:
        gaps = np.full(electrodes, wear.gaps_mm)
        lifted = rng.integers(electrodes) + np.array([0, rng.choice([0, 0, 1, rng.integers(electrodes)])])
        gaps[lifted % electrodes] = np.exp(rng.uniform(np.log(3), np.log(100), 2))
        return label, chest, Wear(wear.placement, gaps)
    return label, chest, Wear() if share < 0.15 else wear


@cache
def solver_for(profile: BeltProfile, accurate: bool = False) -> BeltSolver:
    return BeltSolver(profile, ACCURATE if accurate else FAST)


@cache
def _pixel_points(profile: BeltProfile) -> np.ndarray:
    """(16, pixels): 4 × 4 evenly spaced points in each pixel, on the unit disc."""
    outline = profile.outline
    steps = (np.arange(4) - 1.5) / 4 * outline.pixel_mm
    offsets = (steps + 1j * steps[:, None]).reshape(-1, 1)
    return outline.to_disc(outline.pixel_centres()[outline.mask()] + offsets).astype(np.complex64)


def sample(profile: BeltProfile, case: Case, rng: np.random.Generator, accurate: bool = False) -> dict[str, np.ndarray]:
    """Noise-free readings with each pair once, the true images, and the tissue at a point of each pixel."""
    label, body, wear = case
    readings = solver_for(profile, accurate).readings(medium(body, profile), wear.placement, wear.gaps_mm)
    points = _pixel_points(profile)
    tissue, value = (array.reshape(points.shape) for array in body.paint(points.ravel()))
    image = value.mean(axis=0)
    return {
        "readings": readings[reciprocal_pairs(profile.electrodes.count)[0]],
        "conductivity": -image.imag.astype(np.float16),
        "permittivity": image.real.astype(np.float16),
        "tissue": np.take_along_axis(tissue, rng.integers(16, size=(1, len(image))), axis=0)[0],
        "label": np.array(label, np.int8),
    }


def _draw(
    draw_case: Callable[[np.random.Generator, int], Case],
    profile: BeltProfile,
    rng: np.random.Generator,
    accurate: bool,
) -> dict[str, np.ndarray]:
    return sample(profile, draw_case(rng, profile.electrodes.count), rng, accurate)


RECIPES: dict[str, Callable[..., dict[str, np.ndarray]]] = {
    "bedside": partial(_draw, bedside),
    "paper": partial(_draw, paper),
}
