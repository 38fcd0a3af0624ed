"""From whole frames to one reading for each pair of electrodes, and what those say of each contact."""

from functools import cache

import numpy as np

from models.contact import OFF_CONTACT
from models.profiles.belt import as_matrix, both_ways, pair_ends, reciprocal_pairs

_NEIGHBOURS = np.array([-5, -4, -3, -2, 2, 3, 4, 5])


def average_reciprocals(readings: np.ndarray, electrodes: int) -> np.ndarray:
    """Each pair once; zero where it is missing. A pair that is dead in one direction counts as dead."""
    usable = np.where(np.abs(readings) < 1e6, readings, 0).astype(np.complex64)  # NaN and infinity fail too
    there, back = (usable.take(direction, axis=-1) for direction in reciprocal_pairs(electrodes))
    strengths = np.abs(there), np.abs(back)
    weaker = np.where(strengths[0] < strengths[1], there, back)
    return np.where(np.minimum(*strengths) < 0.05 * np.maximum(*strengths), weaker, (there + back) / 2)


def contact(pairs: np.ndarray, electrodes: int) -> np.ndarray:
    """(n, electrodes): the strength of each electrode's readings, as a share of a typical electrode's."""
    near = np.abs(pairs).take(_near_pairs(electrodes), axis=-1)  # (n, neighbour, electrode)
    typical = np.sort(near, axis=-1)[..., [int(0.6 * electrodes)]]
    return np.sort(near / (typical + 1e-12), axis=-2)[..., len(_NEIGHBOURS) // 2 + 1, :]


def missing_pairs(pairs: np.ndarray, off: np.ndarray) -> np.ndarray:
    first, second = pair_ends(off.shape[-1])
    return (pairs == 0) | off.take(first, axis=-1) | off.take(second, axis=-1)


def usable_pairs(readings: np.ndarray, electrodes: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From whole frames: the pairs, which of them are missing, and each electrode's contact."""
    pairs = average_reciprocals(readings, electrodes)
    strength = contact(pairs, electrodes)
    return pairs, missing_pairs(pairs, strength < OFF_CONTACT), strength


def clipped(readings: np.ndarray) -> np.ndarray:
    """Whether many of a frame's readings sit at its very largest value, as at a converter's limit."""
    parts = np.abs(np.stack([readings.real, readings.imag, np.abs(readings)]))
    return ((parts > (1 - 1e-5) * np.fmax.reduce(parts, axis=-1, keepdims=True)).sum(axis=-1) > 12).any(axis=0)


def falloff(log_magnitudes: np.ndarray, electrodes: int) -> np.ndarray:
    """From neighbouring electrodes to the next but one. Saturated amplifiers flatten it."""
    each = np.arange(electrodes)
    nearest, next_nearest = (pair_index(electrodes)[each, (each + step) % electrodes] for step in (1, 2))
    return np.sort(log_magnitudes[..., nearest] - log_magnitudes[..., next_nearest])[..., electrodes // 2]


def logarithm(pairs: np.ndarray) -> np.ndarray:
    """Log magnitudes, then phases. In these, gains add and relative noise is the same everywhere."""
    return np.concatenate([np.log(np.abs(pairs) + 1e-12), np.arctan2(pairs.imag, pairs.real)], axis=-1)


@cache
def pair_index(electrodes: int) -> np.ndarray:
    """(electrodes, electrodes): the place of each pair."""
    return as_matrix(both_ways(np.arange(electrodes * (electrodes - 1) // 2), electrodes), electrodes)


@cache
def _near_pairs(electrodes: int) -> np.ndarray:
    each = np.arange(electrodes)
    return pair_index(electrodes)[each, (each + _NEIGHBOURS[:, None]) % electrodes]
