"""Collapse and overdistension in a decremental PEEP trial (Costa et al., Intensive Care Med 2009)."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class PeepCurves:
    peep: np.ndarray  # falling
    collapse: np.ndarray  # %
    overdistension: np.ndarray
    crossing: float  # the PEEP at which the two are equal


def peep_trial(tidal_images: np.ndarray, peep: np.ndarray, plateau: np.ndarray) -> PeepCurves:
    """From each step's tidal image and pressures."""
    if len(peep) < 3 or len(set(peep.tolist())) < len(peep):
        raise ValueError("a trial needs at least three steps, each with a PEEP of its own")
    if not (plateau > peep).all():
        raise ValueError("every step needs a plateau pressure above its PEEP")
    order = np.argsort(-peep)
    compliance = (np.maximum(tidal_images, 0) / (plateau - peep)[:, None])[order]
    peep, best = peep[order], compliance.max(axis=0)
    lost = 100 * (best - compliance) / best.sum()
    best_peep = peep[compliance.argmax(axis=0)]
    collapse = (lost * (best_peep > peep[:, None])).sum(axis=1)
    overdistension = (lost * (best_peep < peep[:, None])).sum(axis=1)
    crossing = np.interp(0, np.maximum.accumulate(collapse - overdistension), peep)
    return PeepCurves(peep, collapse, overdistension, float(crossing))
