"""Other systems number their fibres as they like. Ours run anticlockwise, from a stated rotation."""

import numpy as np

from drivers.files.arrays import ArraySource
from drivers.files.hints import Unstated
from drivers.wire.bench import DETECTORS, POSITIONS

_PITCH_DEG = 360 / POSITIONS


def fibre_positions(diameter_mm: float, first_deg: float, clockwise: bool) -> np.ndarray:
    """x + iy of each fibre, with `first_deg` clockwise from the top."""
    angles = 90 - first_deg + np.arange(POSITIONS) * (-_PITCH_DEG if clockwise else _PITCH_DEG)
    return diameter_mm / 2 * np.exp(1j * np.radians(angles))


def as_scans(
    readings: np.ndarray,
    sources: np.ndarray,
    detectors: np.ndarray,
    frequency_mhz: float,
    time_s: np.ndarray | None = None,
) -> ArraySource:
    """From (scans, channels) readings, and each channel's source and detector as x + iy in mm."""
    places = np.unique(detectors)
    # The centre of the circle through the detectors.
    x, y, _ = np.linalg.lstsq(np.c_[2 * places.real, 2 * places.imag, np.ones(len(places))], np.abs(places) ** 2)[0]
    offsets = np.array([sources, detectors]) - complex(x, y)
    radius = np.abs(offsets[1]).mean()
    rotation = np.angle(np.mean(np.exp(1j * POSITIONS * np.angle(offsets[1]))), deg=True) / POSITIONS
    rotation = (rotation + 1) % _PITCH_DEG - 1  # so that half a pitch is never taken now one way, now the other
    steps = (np.angle(offsets, deg=True) - rotation) / _PITCH_DEG
    if not (np.abs(steps - np.rint(steps)).max() < 0.1 and np.ptp(np.abs(offsets[1])) < 0.05 * radius):
        raise ValueError("its sources and detectors are not at 16 evenly spaced positions on a circle")
    source, detector = np.rint(steps).astype(int) % POSITIONS
    slots = (source * DETECTORS + (detector - source - 1) % POSITIONS)[source != detector]
    if len(set(slots.tolist())) < len(slots):
        raise ValueError("a pair of fibres appears twice")
    scans = np.full((len(readings), POSITIONS * DETECTORS), np.nan, complex)
    scans[:, slots] = readings[:, source != detector]
    geometry = {"frequency_mhz": frequency_mhz, "diameter_mm": round(2 * radius, 2), "rotation_deg": round(rotation, 2)}
    return ArraySource(
        "bench", scans, time_s, {key: np.array(value) for key, value in geometry.items()}, calibrated=False
    )


def choose_wavelength(offered: list[float], wanted: float | None) -> int:
    if len(offered) == 1 and (wanted is None or np.isclose(offered[0], wanted)):
        return 0
    if wanted is None:
        raise Unstated(["wavelength"], f"its wavelengths are {' '.join(f'{each:g}' for each in offered)}")
    if not (matches := np.flatnonzero(np.isclose(offered, wanted))).size:
        raise ValueError(f"it has no wavelength {wanted:g}, only {' '.join(f'{each:g}' for each in offered)}")
    return int(matches[0])
