"""The phantom of Sensors 23(18), 7774: 16 classes of chest, and random ellipses. The ranges are ours."""

import math
from collections.abc import Callable

import numpy as np

from models.belt.tissues import BONE, FAT, HEART, Tissue, findings_of
from simulator.belt.chest import SEMI_AXES, Blob, Chest, Lung, Organ, Tank, stretch

type Uniform = Callable[[float, float], float]


def midpoint(low: float, high: float) -> float:
    return (low + high) / 2


def table_chest(label: int, uniform: Uniform = midpoint, *, even: bool = True, spread: float = 1) -> Chest:
    """Class 4 × right + left. The lungs of an `even` chest are equally inflated; `spread` widens ranges."""

    def ellipse(*ranges: tuple[float, float]) -> Blob:
        x, y, a, b, tilt = (middle + spread * uniform(-reach, reach) for middle, reach in ranges)
        return Blob(complex(x, y), complex(a, b), math.radians(tilt))

    shared = uniform(0, 1)
    right, left = (
        Lung(side, ellipse((80 * side, 6), (0, 6), (55, 6), (82, 8), (0, 10)), shared if even else uniform(0, 1)).sick(
            air, fluid, uniform(0.1, 0.4), uniform(-0.3, 0.3)
        )
        for side, (air, fluid) in zip((-1, 1), findings_of(label).reshape(2, 2), strict=True)
    )
    heart = Organ(ellipse((18, 6), (38, 6), (42, 5), (36, 5), (0, 25)), Tissue.HEART, HEART)
    aorta = Organ(ellipse((14, 4), (-32, 4), (12, 2), (12, 2), (0, 0)), Tissue.HEART, HEART)
    spine = Organ(ellipse((0, 3), (-78, 5), (20, 3), (22, 3), (0, 10)), Tissue.BONE, BONE)
    return Chest((right, left), (heart, aorta, spine))


def random_centre(rng: np.random.Generator, reach: float) -> complex:
    """Uniform by area within a share of the outline."""
    return complex(stretch(reach * np.sqrt(rng.random()) * np.exp(2j * np.pi * rng.random()), SEMI_AXES))


def random_ellipses(rng: np.random.Generator) -> Tank:
    objects = tuple(
        (
            Blob(random_centre(rng, 0.8), complex(*rng.uniform(12, 60, 2)), rng.uniform(0, math.pi)),
            complex(rng.uniform(1, 90), -rng.uniform(0, 1.4)),
        )
        for _ in range(rng.integers(1, 7))
    )
    return Tank(FAT, objects)
