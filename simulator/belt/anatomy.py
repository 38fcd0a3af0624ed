"""Chests beyond the phantom's table. `variety` runs from 0, the table itself, to 1."""

import math
from dataclasses import replace

import numpy as np

from models.belt.tissues import BONE, EXPIRED_LUNG, FAT, FLUID, INSPIRED_LUNG, Tissue, findings_of
from simulator.belt.chest import Blob, Chest, Layer, Lesion, Lung, Organ, stretch
from simulator.belt.phantom import random_centre, table_chest

MUSCLE = 66 - 0.71j  # typical at 100 MHz
SKIN = 68 - 0.5j

_AREA_STEP = 0.02
_AREA_GRID = (np.mgrid[-1:1:_AREA_STEP, -1:1:_AREA_STEP].T @ [1, 1j]).astype(np.complex64).ravel()
SMALLEST_LESION_MM2 = 120


def varied_chest(label: int, rng: np.random.Generator, variety: float) -> Chest:
    """A chest of class `label`, in which every lesion has at least `SMALLEST_LESION_MM2`."""
    if not variety:
        return table_chest(label, rng.uniform, even=rng.random() < 0.25)
    healthy = _healthy_chest(rng, variety)
    wanted = findings_of(label)
    for _ in range(6):
        right, left = (
            _sick(lung, air, fluid, rng, variety)
            for lung, (air, fluid) in zip(healthy.lungs, wanted.reshape(2, 2), strict=True)
        )
        chest = replace(healthy, lungs=(right, left))
        if (lesion_areas(chest)[wanted] >= SMALLEST_LESION_MM2).all():
            return chest
    return varied_chest(label, rng, variety)


def lesion_areas(chest: Chest) -> np.ndarray:
    """The area of each finding in mm², on the reference outline."""
    tissue = chest.paint(_AREA_GRID)[0]
    sides = tissue[_AREA_GRID.real < 0], tissue[_AREA_GRID.real >= 0]
    counts = [np.count_nonzero(side == kind) for side in sides for kind in (Tissue.AIR, Tissue.FLUID)]
    return np.array(counts) * 175 * 122 * _AREA_STEP**2


def harmonics(rng: np.random.Generator, size: float, count: int = 6) -> tuple[complex, ...]:
    return tuple(size * complex(*rng.normal(size=2)) / max(1, order / 3) for order in range(1, count + 1))


def _healthy_chest(rng: np.random.Generator, variety: float) -> Chest:
    def vary(value: complex, by: float = 0.13) -> complex:
        factors = np.exp(variety * by * (rng.normal() + 0.6 * rng.normal(size=2)))
        return complex(stretch(value, complex(*factors)))

    def reshape(shape: Blob, size: complex = 1 + 1j) -> Blob:
        centre, axes = (complex(stretch(value, size)) for value in (shape.centre, shape.axes))
        return Blob(centre, axes, shape.tilt, harmonics(rng, variety * rng.uniform(0, 0.06)))

    table = table_chest(0, rng.uniform, even=rng.random() < 0.4, spread=1 + 0.9 * variety)
    muscle = vary(MUSCLE, 0.17)
    wall, cavity = _wall(rng, variety, muscle, vary(BONE, 0.25))
    size = complex(*(min(1, cavity / 0.89) * (1 + variety * rng.uniform(-0.08, 0.1, 2))))
    expired, inspired = vary(EXPIRED_LUNG, 0.1), vary(INSPIRED_LUNG, 0.1)
    gravity = 1j * variety * rng.uniform(0, 0.008) * (rng.random() < 0.6)
    right, left = (
        replace(
            lung,
            shape=reshape(lung.shape, size),
            inflation=lung.inflation + variety * rng.uniform(-0.15, 0.15),
            expired=expired,
            inspired=inspired,
            gradient=gravity + variety * complex(*rng.normal(0, 0.001, 2)),
            patch=_patch(lung.shape, rng) if rng.random() < 0.3 * variety else None,
        )
        for lung in table.lungs
    )
    organs = [Organ(reshape(organ.shape, size), organ.tissue, vary(organ.value)) for organ in table.organs]
    if rng.random() < 0.4 * variety:  # a sternum
        sternum = Blob(1j * (122 * cavity - rng.uniform(2, 8)), complex(rng.uniform(10, 22), rng.uniform(4, 9)))
        organs.append(Organ(sternum, Tissue.BONE, vary(BONE)))
    if rng.random() < 0.3 * variety:  # the muscles on each side of the spine, which conduct half as well as fluid
        centre, axes = complex(rng.uniform(30, 50), -122 * cavity + rng.uniform(0, 14)), rng.uniform([14, 8], [32, 20])
        organs += [Organ(Blob(each, complex(*axes)), Tissue.MUSCLE, muscle) for each in (centre, -centre.conjugate())]
    unevenness = harmonics(rng, variety * rng.uniform(0, 0.18), 4)
    return Chest((right, left), tuple(organs), cavity, wall, unevenness, vary(FAT, 0.18), vary(FLUID, 0.1))


def _wall(rng: np.random.Generator, variety: float, muscle: complex, bone: complex) -> tuple[tuple[Layer, ...], float]:
    """The layers of the chest wall, and how far out the lungs may reach."""
    if rng.random() > variety + 0.05:
        return (), 0.94 - variety * rng.uniform(-0.03, 0.1)
    outer = 1 - rng.triangular(0.005, 0.04, 0.17)
    inner = outer - rng.triangular(0.02, 0.05, 0.14)
    layers = [Layer(inner, outer, Tissue.MUSCLE, muscle)]
    if rng.random() < 0.25:  # soft tissue, not fat, between the organs
        layers.append(Layer(0, inner, Tissue.MUSCLE, FAT + rng.uniform(0.2, 1) * (muscle - FAT)))
    if rng.random() < 0.5:
        middle, half = inner + rng.uniform(0, 0.04), rng.uniform(0.015, 0.035)
        pieces, phase = int(rng.integers(6, 22)), rng.uniform(0, math.tau)
        layers.append(Layer(middle - half, min(0.98, middle + half), Tissue.BONE, bone, pieces, phase))
    if rng.random() < 0.15:
        layers.append(Layer(1 - rng.uniform(0.005, 0.015), 1.1, Tissue.MUSCLE, SKIN))
    return tuple(layers), min(0.95, inner + rng.uniform(-0.03, 0.05))


def _patch(lung: Blob, rng: np.random.Generator) -> tuple[Blob, float]:
    centre = lung.centre + complex(rng.uniform(-40, 40), rng.uniform(-70, 70))
    return Blob(centre, complex(*rng.uniform(20, 70, 2))), rng.uniform(-1, 0.6)


def _sick(lung: Lung, air: bool, fluid: bool, rng: np.random.Generator, variety: float) -> Lung:
    severity = rng.uniform(0.1 - 0.1 * variety, 0.4 + 0.1 * variety)
    lung = lung.sick(air, fluid, severity, rng.uniform(-1, 1) * (0.3 + 0.2 * variety))
    if not lung.lesion:
        return lung
    shape, kept = lung.shape, lung.lesion.kept
    gravity = np.exp(1j * variety * rng.normal(0, 0.35))
    style = rng.random() / variety
    if style < 0.25:  # cut off by a nearly straight line, as free fluid is
        outward = gravity * (lung.side if air and fluid else 1j if air else -1j)
        reach = (shape.axes.real if air and fluid else shape.axes.imag) * (0.9 - 2 * severity)
        radius = rng.uniform(120, 900)
        kept = Blob(shape.centre + outward * (reach - radius), complex(radius, radius))
    elif style < 0.5:  # shrunk towards its root
        towards = complex(-lung.side * shape.axes.real, (fluid - float(air)) * shape.axes.imag)
        shift = gravity * severity * rng.uniform(0.5, 1.4) * towards
        kept = replace(shape, centre=shape.centre + shift, axes=shape.axes * (1 - severity * rng.uniform(0.3, 1)))
    else:
        kept = replace(kept, centre=shape.centre + gravity * (kept.centre - shape.centre))
    if rng.random() < 0.4 * variety:
        kept = replace(kept, harmonics=harmonics(rng, 3 / abs(kept.axes)))
    squeezed = lung.inflation - variety * severity * rng.uniform(0, 1.5)
    return replace(lung, inflation=squeezed, lesion=Lesion(kept, lung.lesion.level))


class Marble:
    """Random veins of random materials: what a network learns to tell from a chest."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._waves = (rng.uniform(1, 7) * rng.normal(size=(6, 2)) @ [1, 1j]).astype(np.complex64)
        self._phases = rng.uniform(0, math.tau, 6).astype(np.float32)
        self._levels = np.quantile(self._field(0.6 * _AREA_GRID[::7]), np.sort(rng.random(rng.integers(1, 5))))
        values = np.exp(rng.uniform([0, -4], [4.7, 0.7], (len(self._levels) + 1, 2))) @ [1, -1j]
        self._values = values.astype(np.complex64)
        self._rim = rng.uniform(0.8, 1.05)

    def _field(self, disc: np.ndarray) -> np.ndarray:
        return np.cos((self._waves[:, None] * disc).real + self._phases[:, None]).sum(axis=0)

    def paint(self, disc: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        value = self._values[np.searchsorted(self._levels, self._field(disc))]
        value[np.abs(disc) > self._rim] = FAT
        return np.zeros(len(disc), np.uint8), value


def without_lungs(chest: Chest) -> Chest:
    """As a belt sees it that has slid down to the belly."""
    right, left = (replace(lung, lesion=None, expired=chest.fat, inspired=chest.fat) for lung in chest.lungs)
    return replace(chest, lungs=(right, left))


def with_foreign_object(chest: Chest, rng: np.random.Generator) -> Chest:
    """A large piece of something that conducts far better than any tissue."""
    shape = Blob(random_centre(rng, 0.85), complex(*rng.uniform(25, 70, 2)), rng.uniform(0, math.pi))
    thing = Organ(shape, Tissue.FAT, complex(rng.uniform(1, 100), -np.exp(rng.uniform(1.8, 4))))
    return replace(chest, organs=(*chest.organs, thing))
