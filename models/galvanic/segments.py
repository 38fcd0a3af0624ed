"""Images in the three classes of the Kuopio Tomography Challenge 2023, and its score."""

from functools import cache
from typing import Any

import numpy as np

from models.profiles.galvanic import GalvanicProfile

WATER, RESISTIVE, CONDUCTIVE = range(3)
SIZE = 256  # pixels across the tank
STEPS = (np.arange(SIZE) + 0.5) * 2 / SIZE - 1  # the pixels' centres, in radii
_WINDOW, _REACH = 80, 160  # pixels


@cache
def label_points(profile: GalvanicProfile) -> np.ndarray:
    """(spokes, rings) on the unit disc. The spokes start at the first electrode, and run as the numbers do."""
    electrodes = profile.electrodes
    spokes = electrodes.count * max(1, 128 // electrodes.count)
    turns = electrodes.turns()[0] + np.arange(spokes) / spokes * (1 if electrodes.clockwise else -1)
    return 1j * np.exp(-2j * np.pi * turns[:, None]) * (np.arange(40) + 0.5) / 40


def window(offsets: np.ndarray) -> np.ndarray:
    """The score's weight along one axis, at offsets in radii."""
    pixels = np.abs(offsets) * SIZE / 2
    return np.exp(-0.5 * (pixels / _WINDOW) ** 2) * (pixels < _REACH + 0.5)


def similarity(first: Any, second: Any, both: Any) -> Any:
    """SSIM of two masks, from the local means of each and of their product, as arrays or tensors."""
    level = (2 * first * second + 1e-4) / (first**2 + second**2 + 1e-4)
    return level * (2 * (both - first * second) + 9e-4) / (first - first**2 + second - second**2 + 9e-4)


def score(truth: np.ndarray, segments: np.ndarray) -> float:
    """From 1 for the truth itself; water alone gets about 0.5 with one class of object, and 0 with both."""
    blur = window(STEPS - STEPS[:, None])
    blur /= blur.sum(axis=1, keepdims=True)
    first, second = (np.array([image == RESISTIVE, image == CONDUCTIVE]) for image in (truth, segments))
    return float(similarity(*(blur @ mask @ blur.T for mask in (first, second, first & second))).mean())
