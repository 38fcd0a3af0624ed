"""Whether a difference image may be believed."""

import numpy as np

from models.contact import OFF_CONTACT
from models.galvanic.reference import LEAST_PRESENT

_UNEXPLAINED, _NONLINEAR = 0.03, 0.6  # what an image may leave of a change: this RMS, and this share of the change
_NOISIEST = 0.025
_MOST_OFF = 1 / 8  # of the electrodes


def explained(change: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """For each frame on its own. `rest` is what its image leaves of the channels' change."""
    enough = np.isfinite(change).mean(axis=1) >= LEAST_PRESENT
    return enough & (_rms(rest) < _UNEXPLAINED + _NONLINEAR * _rms(change))


def steady(rest: np.ndarray, rest_before: np.ndarray) -> np.ndarray:
    """Good enough to follow breaths by. What a real chest leaves unexplained changes slowly, and noise does not."""
    return _rms(np.diff(rest, axis=0, prepend=rest_before)) / np.sqrt(2) < _NOISIEST


def attached(contact: np.ndarray) -> np.ndarray:
    return (contact < OFF_CONTACT).mean(axis=1) <= _MOST_OFF


def _rms(values: np.ndarray) -> np.ndarray:
    known = np.isfinite(values)
    return np.sqrt(np.square(np.where(known, values, 0)).sum(axis=1) / np.maximum(1, known.sum(axis=1)))
