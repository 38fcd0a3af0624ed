"""What the bench's networks are shown of a scan."""

import numpy as np

from models.bench.scan import DETECTOR, POSITIONS, RECIPROCAL, SEPARATION, SOURCE, log_ratio, profile_of, renumbered

_ONE_WAY = SOURCE < DETECTOR
_TOUCHES = (np.eye(POSITIONS)[SOURCE] + np.eye(POSITIONS)[DETECTOR]) / SEPARATION[:, None] ** 2


def facing_features(
    readings: np.ndarray, weights: np.ndarray, rings: np.ndarray, nudge: np.ndarray, sense: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Features of scans that are each turned so that their darkest side faces one way, and that turn.

    The network then need not learn sixteen copies of everything. `rings` holds diameters and frequencies,
    `nudge` adds steps to the turn, and a `sense` of −1 mirrors the scan. The turn is an angle in radians.
    """
    profile, reach = profile_of(readings, weights)
    deviation = log_ratio(readings, np.exp(profile)[:, SEPARATION - 1]) * (weights > 0)
    darkest = (np.where(weights > 0, deviation.real, 0) * weights**2 @ _TOUCHES).argmin(axis=1) + nudge
    positions = darkest[:, None] + sense[:, None] * np.arange(POSITIONS)
    deviation = renumbered(deviation, positions)
    weights = renumbered(weights, positions)

    both = np.minimum(weights, weights.take(RECIPROCAL, axis=1)) ** 4
    asymmetry = np.abs(deviation - deviation.take(RECIPROCAL, axis=1))
    noise = np.exp((both * np.log(asymmetry + 1e-3)).sum(axis=1) / (both.sum(axis=1) + 1e-9))
    steps = np.diff(profile, axis=1, prepend=-5) * np.sqrt(reach)
    bends = np.diff(steps[:, 1:], axis=1) * reach[:, 2:]
    diameter, frequency = rings.T[..., None]
    per_hertz = np.arcsinh(steps.imag * 50 / (frequency + 5))
    parts: list[np.ndarray] = [
        np.arcsinh(deviation.real * weights / 0.04) / 1.5,
        np.arcsinh(deviation.imag * weights / 0.04),
    ]
    parts.append(2 * (weights - reach[:, SEPARATION - 1])[:, _ONE_WAY])
    parts += [2 * steps.real + 4 * reach, 4 * steps.imag, 6 * per_hertz, 4 * bends.real, 4 * reach - 2]
    parts += [8 * np.log(diameter / 90), frequency / 10 - 5, 3 * np.log(noise[:, None] / 0.025)]
    return np.hstack(parts, dtype=np.float32), darkest * (2 * np.pi / POSITIONS)


def unwrapped_logs(readings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    expected = profile_of(readings, weights)[0][:, SEPARATION - 1]
    return expected + log_ratio(readings, np.exp(expected))


def paper_features(readings: np.ndarray, weights: np.ndarray, rings: np.ndarray) -> np.ndarray:
    """Log amplitudes, lags unwrapped along each source, and the scaled frequency and diameter.

    Readings lost in the noise have a random phase. They get no lag, and the amplitude of the faintest good one.
    """
    lit, logs = weights > 0, unwrapped_logs(readings, weights)
    faintest = np.where(lit, logs.real, 0).min(axis=1, keepdims=True)
    diameter, frequency = rings.T[..., None]
    return np.hstack(
        [np.where(lit, logs.real, faintest), logs.imag * lit, 55 / (frequency + 55), (105 / diameter) ** 2],
        dtype=np.float32,
    )
