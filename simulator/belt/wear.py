"""How a real belt sits on a real chest, and what its electronics add."""

from dataclasses import dataclass

import numpy as np

from models.fem.electrode_model import NOMINAL, Placement
from simulator.belt.anatomy import harmonics


@dataclass(frozen=True)
class Wear:
    placement: Placement = NOMINAL
    gaps_mm: np.ndarray | float = 0


def draw_wear(rng: np.random.Generator, electrodes: int, variety: float = 0) -> Wear:
    """`variety` widens the ranges, bends the outline and loosens a few electrodes."""
    placement = Placement(
        width=1 + rng.uniform(-1, 1) * (0.1 + 0.06 * variety),
        depth=1 + rng.uniform(-0.12, 0.15) * (1 + 0.5 * variety),
        slide=rng.uniform(-1, 1) * (0.5 + 0.4 * variety),
        bulge=harmonics(rng, variety * rng.uniform(0, 0.014), 4) if rng.random() < 0.5 else (),
    )
    gaps = rng.uniform(0, 0.15 * np.exp(variety * rng.uniform(-0.7, 0.7)), electrodes)
    if rng.random() < 0.25 * variety:
        loose = (rng.integers(electrodes) + np.arange(rng.integers(1, 5))) % electrodes
        gaps[loose] = np.exp(rng.uniform(np.log(0.1), np.log(2.5), len(loose)))
    return Wear(placement, gaps)
