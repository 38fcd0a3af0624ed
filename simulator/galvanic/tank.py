"""Plastic and metal objects in a water tank, and the records of its data sets."""

from collections.abc import Callable
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from models.fem.electrode_model import ACCURATE, FAST
from models.galvanic.segments import CONDUCTIVE, RESISTIVE, label_points
from models.galvanic.solver import GalvanicSolver
from models.profiles.galvanic import GalvanicProfile

type Shape = list[np.ndarray]  # polygons of points x + iy, which may overlap

_PIXELS = 384
_CIRCLE = np.exp(2j * np.pi * np.arange(48) / 48)
_SQUARE = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])


def _squeezed(points: np.ndarray, by: float) -> np.ndarray:
    return points.real + 1j * by * points.imag


def _disc(rng: np.random.Generator) -> Shape:
    return [_squeezed(_CIRCLE, 1 if rng.random() < 0.75 else rng.uniform(0.35, 1))]


def _box(rng: np.random.Generator) -> Shape:
    return [_squeezed(_SQUARE, 1 if rng.random() < 0.5 else rng.uniform(0.25, 1))]


def _polygon(rng: np.random.Generator) -> Shape:
    corners, uneven = rng.choice([3, 3, 3, 4, 4, 5, 5, 6, 7]), rng.choice([0, 0.5, 1, 1])
    turns = (np.arange(corners) + uneven * rng.uniform(-0.3, 0.3, corners)) / corners
    return [np.exp(2j * np.pi * turns + uneven * rng.uniform(-0.3, 0.3, corners))]


def _blob(rng: np.random.Generator) -> Shape:
    harmonics = rng.normal(0, rng.uniform(0.1, 0.35), (4, 2)) @ [1, 1j] / np.arange(2, 6)
    return [_CIRCLE * np.exp(np.polyval([*harmonics[::-1], 0, 0], _CIRCLE).real)]


def _star(rng: np.random.Generator) -> Shape:
    tips = rng.integers(3, 7)
    return [np.resize([1, rng.uniform(0.3, 0.7)], 2 * tips) * np.exp(1j * np.pi * np.arange(2 * tips) / tips)]


def _bars(rng: np.random.Generator) -> Shape:
    """A cross, a T or an L."""
    width = rng.uniform(0.2, 0.5)
    bar = _squeezed(_CIRCLE if rng.random() < 0.4 else _SQUARE, width)
    along, across = rng.choice([-1, 0, 0, 1], 2) * (1 - width)
    return [bar, (1j * bar + 1j * across) * rng.uniform(0.75, 1.2) + along]


def _arc(rng: np.random.Generator) -> Shape:
    """A cut disc, a sector or a horseshoe."""
    rim = np.exp(1j * np.linspace(0, rng.uniform(0.35, 0.85) * 2 * np.pi, 36))
    return [rim if rng.random() < 0.4 else np.r_[rim, rim[::-1] * rng.choice([0, rng.uniform(0.3, 0.65)])]]


_SHAPES = {_disc: 0.25, _box: 0.17, _polygon: 0.27, _blob: 0.09, _star: 0.05, _bars: 0.11, _arc: 0.06}


def _raster(shape: Shape, margin: int = 0) -> np.ndarray:
    image = Image.new("1", (_PIXELS, _PIXELS))
    for polygon in shape:
        corners = ((polygon.conj() + 1 + 1j) * _PIXELS / 2).view(float).tolist()
        ImageDraw.Draw(image).polygon(corners, fill=1)
        if margin:
            ImageDraw.Draw(image).line(corners + corners[:2], fill=1, width=2 * margin)
    return np.asarray(image)


def _sized(shape: Shape, radius: float) -> Shape:
    """Centred, and with about the area of a disc of that radius."""
    area = sum((polygon.conj() * np.roll(polygon, -1)).imag.sum() / 2 for polygon in shape)
    centre = np.concatenate(shape).mean()
    return [(polygon - centre) * radius * np.sqrt(np.pi / abs(area)) for polygon in shape]


class Tank:
    """Objects that touch neither each other nor the wall."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._owner = np.zeros((_PIXELS, _PIXELS), np.uint8)
        classes, conductivities = [0], [1.0]
        for _ in range(rng.choice(5, p=[0.02, 0.25, 0.41, 0.23, 0.09])):
            if self._place(rng, len(classes)):
                classes.append(RESISTIVE if rng.random() < 0.5 else CONDUCTIVE)
                decades = rng.uniform(1.5, 2.5) if rng.random() < 0.9 else rng.uniform(0.7, 1.5)
                conductivities.append(10 ** (-decades if classes[-1] == RESISTIVE else decades))
        self._classes, self._conductivities = np.array(classes, np.uint8), np.array(conductivities)

    def _place(self, rng: np.random.Generator, number: int) -> bool:
        draw = list(_SHAPES)[rng.choice(len(_SHAPES), p=list(_SHAPES.values()))]
        shape = _sized(draw(rng), rng.triangular(0.09, 0.29, 0.46))
        for _ in range(25):
            centre = 0.8 * rng.random() ** 0.5 * np.exp(2j * np.pi * rng.random())
            turn = np.exp(2j * np.pi * rng.random())
            placed = [centre + turn * polygon for polygon in shape]
            if np.abs(np.concatenate(placed)).max() < 0.94 and not self._owner[_raster(placed, margin=5)].any():
                self._owner[_raster(placed)] = number
                return True
        return False

    def classes(self, disc: np.ndarray) -> np.ndarray:
        return self._classes[self._at(disc)]

    def conductivity(self, disc: np.ndarray) -> np.ndarray:
        return self._conductivities[self._at(disc)]

    def _at(self, disc: np.ndarray) -> np.ndarray:
        row, column = (
            np.clip((1 + each) * _PIXELS / 2, 0, _PIXELS - 1).astype(int) for each in (-disc.imag, disc.real)
        )
        return self._owner[row, column]


@cache
def _solver(profile: GalvanicProfile, accurate: bool) -> GalvanicSolver:
    return GalvanicSolver(profile, ACCURATE if accurate else FAST)


@cache
def _water(profile: GalvanicProfile, accurate: bool) -> np.ndarray:
    return _solver(profile, accurate).resistance(lambda disc: np.ones(disc.shape))


def sample(profile: GalvanicProfile, rng: np.random.Generator, accurate: bool) -> dict[str, np.ndarray]:
    """What the objects and random contacts change in the water's resistance matrix, and the true classes."""
    tank, count = Tank(rng), profile.electrodes.count
    contacts = np.exp(rng.normal(0, rng.uniform(0.1, 0.8), count) + rng.normal(0, 0.4))
    change = _solver(profile, accurate).resistance(tank.conductivity, contacts) - _water(profile, accurate)
    return {"change": change.astype(np.float32), "classes": tank.classes(label_points(profile))}


RECIPES: dict[str, Callable[..., dict[str, np.ndarray]]] = {"tank": sample}
