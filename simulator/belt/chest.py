"""A slice through a supine chest. Points are x + iy in mm: x to the patient's left, y ventral."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from models.belt.tissues import AIR, EXPIRED_LUNG, FAT, FLUID, INSPIRED_LUNG, Tissue
from models.fem.immersed import Medium
from models.profiles.belt import BeltProfile

SEMI_AXES = 175 + 122j  # chests are drawn at this size, and stretch with a profile's outline


def stretch(points: np.ndarray | complex, by: complex) -> np.ndarray:
    stretched = np.array(points, np.complex64)
    stretched.real *= by.real
    stretched.imag *= by.imag
    return stretched


def ripple(harmonics: tuple[complex, ...], direction: np.ndarray) -> np.ndarray:
    """The sum of harmonics 1, 2, ... in each unit direction."""
    total = np.zeros_like(direction)
    for harmonic in reversed(harmonics):
        total = (total + complex(harmonic)) * direction
    return total.real


class Body(Protocol):
    def paint(self, disc: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At points of the unit disc: the tissue, and its εr − jσ with σ in S/m."""


def medium(body: Body, profile: BeltProfile) -> Medium:
    """The body as the solver sees it at the profile's frequency."""
    loss = 1 + 1j * profile.loss_per_siemens
    return lambda disc: stretch(body.paint(disc.ravel())[1], loss).reshape(disc.shape)


@dataclass(frozen=True)
class Blob:
    """An ellipse with semi-axes a + ib, tilted anticlockwise in radians, whose radius may ripple."""

    centre: complex
    axes: complex
    tilt: float = 0
    harmonics: tuple[complex, ...] = ()

    def contains(self, points: np.ndarray) -> np.ndarray:
        turned = (points - complex(self.centre)) * complex(np.exp(-1j * self.tilt))
        unit = stretch(turned, complex(1 / self.axes.real, 1 / self.axes.imag))
        radius = np.abs(unit)
        inside = radius < 1
        if self.harmonics:
            near = np.flatnonzero(np.abs(radius - 1) < min(0.9, sum(map(abs, self.harmonics))))
            inside[near] = radius[near] < 1 + ripple(self.harmonics, unit[near] / radius[near])
        return inside


@dataclass(frozen=True)
class Organ:
    shape: Blob
    tissue: Tissue
    value: complex


@dataclass(frozen=True)
class Lesion:
    """A sick lung keeps its tissue inside `kept`. The rest holds air above `level`, and fluid below."""

    kept: Blob
    level: float


@dataclass(frozen=True)
class Lung:
    side: int  # −1 right, +1 left
    shape: Blob
    inflation: float = 0.5  # 0 expired, 1 inspired
    lesion: Lesion | None = None
    expired: complex = EXPIRED_LUNG
    inspired: complex = INSPIRED_LUNG
    gradient: complex = 0  # inflation gained per mm, towards x + iy
    patch: tuple[Blob, float] | None = None  # a collapsed or overinflated region, and what it adds

    def sick(self, air: bool, fluid: bool, severity: float, level: float = 0) -> Lung:
        """With the lesion of the paper's phantom; `level` is in semi-axes above the centre."""
        a, b = self.shape.axes.real, self.shape.axes.imag
        if air and fluid:
            shift = complex(-self.side * severity * a)
            size = 1 - severity
            height = level * b
        elif air or fluid:
            up = -1 if air else 1
            shift = complex(-0.6 * self.side * severity * a, up * (0.1 + 2 * severity) * b)
            size, height = 1.1, up * np.inf
        else:
            return replace(self, lesion=None)
        kept = replace(self.shape, centre=self.shape.centre + shift, axes=size * self.shape.axes)
        return replace(self, lesion=Lesion(kept, self.shape.centre.imag + height))

    def values(self, points: np.ndarray) -> np.ndarray:
        inflation = self.inflation + ((points - self.shape.centre) * complex(self.gradient).conjugate()).real
        if self.patch:
            inflation += self.patch[1] * self.patch[0].contains(points)
        return self.expired + np.clip(inflation, -0.7, 1.45) * (self.inspired - self.expired)


@dataclass(frozen=True)
class Layer:
    """A shell of the chest wall, between two shares of the outline's radius."""

    inner: float
    outer: float
    tissue: Tissue
    value: complex
    pieces: int = 0  # ribs are a layer in pieces
    phase: float = 0


@dataclass(frozen=True)
class Chest:
    lungs: tuple[Lung, Lung]  # right, left
    organs: tuple[Organ, ...]  # painted over the lungs, in order
    cavity: float = 0.94  # lungs and organs stop at this share of the outline's radius
    wall: tuple[Layer, ...] = ()
    unevenness: tuple[complex, ...] = ()  # harmonics of the wall's thickness
    fat: complex = FAT
    fluid: complex = FLUID

    def paint(self, disc: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        tissue = np.zeros(len(disc), np.uint8)
        value = np.full(len(disc), self.fat, np.complex64)
        radius = np.abs(disc)
        if self.unevenness:
            radius = 1 - (1 - radius) * np.exp(ripple(self.unevenness, disc / (radius + 1e-6)))
        for layer in self.wall:
            where = np.flatnonzero((radius >= layer.inner) & (radius < layer.outer))
            if layer.pieces:
                where = where[np.cos(layer.pieces * np.angle(disc[where]) + layer.phase) > 0.1]
            tissue[where], value[where] = layer.tissue, layer.value

        cavity = np.flatnonzero(radius < self.cavity)
        points = stretch(disc[cavity], SEMI_AXES)
        for lung, kind in zip(self.lungs, (Tissue.RIGHT_LUNG, Tissue.LEFT_LUNG), strict=True):
            inside = np.flatnonzero(lung.shape.contains(points))
            tissue[cavity[inside]] = kind
            value[cavity[inside]] = lung.values(points[inside])
            if lung.lesion:
                lost = inside[~lung.lesion.kept.contains(points[inside])]
                above = points[lost].imag > lung.lesion.level
                tissue[cavity[lost]] = np.where(above, Tissue.AIR, Tissue.FLUID)
                value[cavity[lost]] = np.where(above, AIR, self.fluid)
        for organ in self.organs:
            where = cavity[organ.shape.contains(points)]
            tissue[where], value[where] = organ.tissue, organ.value
        return tissue, value


@dataclass(frozen=True)
class Tank:
    """Objects in a uniform background: anything but a chest."""

    background: complex = FAT
    objects: tuple[tuple[Blob, complex], ...] = ()

    def paint(self, disc: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        value = np.full(len(disc), self.background, np.complex64)
        points = stretch(disc, SEMI_AXES)
        for shape, content in self.objects:
            value[shape.contains(points)] = content
        return np.zeros(len(disc), np.uint8), value
