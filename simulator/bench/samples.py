"""Random phantoms, and the records of the bench's data sets."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from models.bench.phantom import Inclusion, Phantom
from models.bench.scan import Ring
from models.bench.solver import ACCURATE, FAST, FINE, optical_solver
from models.profiles.bench import BenchProfile

MOST_INCLUSIONS = 3


def _placed(rng: np.random.Generator, ring: Ring, inclusion: Inclusion) -> Inclusion:
    """Uniform by area, 1 mm clear of the rim."""
    reach = max(0, ring.radii.real - 1 - inclusion.radius * inclusion.aspect**0.5)
    return replace(inclusion, centre=reach * math.sqrt(rng.random()) * np.exp(2j * np.pi * rng.random()))


def _smallest_last(inclusions: list[Inclusion]) -> tuple[Inclusion, ...]:
    return tuple(sorted(inclusions, key=lambda each: -each.radius))


def paper(rng: np.random.Generator) -> Phantom:
    """Table 2 of Sensors 22(23), 9096, with the 50 mm of its experiments added."""
    ring = Ring(10.0 * rng.integers(5, 16), 10.0 * rng.integers(1, 11))
    count = rng.choice(3, p=[0.01, 0.44, 0.55])
    inclusions = [
        _placed(rng, ring, Inclusion(0, rng.uniform(4, 17), tuple(rng.uniform(1.5, 8, 2)))) for _ in range(count)
    ]
    return Phantom(ring, rng.uniform(0.005, 0.03), rng.uniform(0.5, 3), _smallest_last(inclusions))


def varied(rng: np.random.Generator) -> Phantom:
    """Also small, clear phantoms as benches use; faint, oval and one-sided inclusions; and none at all."""
    small = rng.random() < 0.22
    diameter = rng.uniform(45, 60) if small else rng.uniform(48, 154)
    ring = Ring(diameter, 0 if rng.random() < 0.04 else rng.uniform(5, 105))
    clear = rng.random() < (0.7 if small else 0.25)
    mua, musp = rng.uniform((0.004, 0.45), (0.012, 1.2) if clear else (0.032, 3.1))
    highest = rng.choice([4, 8.3], p=[0.4, 0.6])
    only = rng.choice([-1, 0, 1], p=[0.84, 0.08, 0.08])  # which coefficient alone differs

    def inclusion() -> Inclusion:
        contrasts = rng.uniform(1.3, highest, 2)
        if rng.random() < 0.3:
            contrasts[:] = contrasts[0] * np.exp(rng.normal(0, 0.1, 2))
        if rng.random() < 0.03:
            contrasts[rng.integers(2)] = rng.uniform(0.35, 0.8)
        if only >= 0 or rng.random() < 0.03:
            contrasts[1 - only if only >= 0 else rng.integers(2)] = 1
        radius = rng.uniform(3.7, 9 if small and rng.random() < 0.6 else 17.5)
        aspect = rng.uniform(1.2, 4) if rng.random() < 0.15 else 1
        return _placed(
            rng,
            ring,
            Inclusion(0, min(radius, 0.45 * diameter / aspect**0.5), tuple(contrasts), aspect, rng.uniform(0, math.pi)),
        )

    count = rng.choice(MOST_INCLUSIONS + 1, p=[0.07, 0.45, 0.44, 0.04])
    return Phantom(ring, mua, musp, _smallest_last([inclusion() for _ in range(count)]))


def _draw(
    draw: Callable[[np.random.Generator], Phantom], profile: BenchProfile, rng: np.random.Generator, accurate: bool
) -> dict[str, np.ndarray]:
    """Noise-free readings, and what `Phantom.from_record` needs."""
    phantom = draw(rng)
    dark = math.sqrt(3 * phantom.mua * phantom.musp) * phantom.ring.diameter_mm > 26  # light fades fast
    rows = [
        (each.centre.real, each.centre.imag, each.radius, *each.contrasts, each.aspect, each.tilt)
        for each in phantom.inclusions
    ]
    return {
        "readings": phantom.readings(
            optical_solver(profile.refractive_index, ACCURATE if accurate else FINE if dark else FAST)
        ),
        "ring": np.array([phantom.ring.diameter_mm, phantom.ring.frequency_mhz], np.float32),
        "background": np.array([phantom.mua, phantom.musp], np.float32),
        "inclusions": np.array(rows + [(0, 0, 0, 1, 1, 1, 0)] * (MOST_INCLUSIONS - len(rows)), np.float32),
    }


RECIPES: dict[str, Callable[..., dict[str, np.ndarray]]] = {
    "varied": partial(_draw, varied),
    "paper": partial(_draw, paper),
}
