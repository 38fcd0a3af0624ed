"""What a belt's electronics add to its readings, in training and in the simulator alike."""

import math

import numpy as np


def add_noise(readings: np.ndarray, snr_db: np.ndarray | float, rng: np.random.Generator) -> np.ndarray:
    """Multiply each real and each imaginary part by 1 + n × 10^(−SNR/20), n standard normal."""
    parts = np.ascontiguousarray(readings, np.complex64).view(np.float32)
    level = (10 ** (-np.asarray(snr_db) / 20)).astype(np.float32)
    return (parts * (1 + level * rng.standard_normal(parts.shape, np.float32))).view(np.complex64)


def draw_gains(shape: tuple[int, ...], rng: np.random.Generator, spread: np.ndarray | float = 1) -> np.ndarray:
    """Amplifier gains that differ by 1% and 0.3°, times `spread`."""
    errors = rng.normal(0, 0.01, shape) + 1j * rng.normal(0, math.radians(0.3), shape)
    return np.exp(spread * errors).astype(np.complex64)


def heavy_tailed(shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """Standard normal, but one in twenty is four times as large: real hardware always has a bad channel."""
    return rng.standard_normal(shape, np.float32) * np.where(rng.random(shape) < 0.05, np.float32(4), np.float32(1))


def add_hardware_flaws(
    readings: np.ndarray, first: np.ndarray, second: np.ndarray, rng: np.random.Generator, size: np.ndarray | float = 1
) -> np.ndarray:
    """The flaws that a real tank showed, on (frames, readings) between the electrodes `first` and `second`.

    A few electrodes' gains are far worse than the rest, each channel has a gain of its own, and each electrode
    adds crosstalk, which no gain describes and which the weakest readings feel most.
    """

    def error(*shape: int) -> np.ndarray:
        return heavy_tailed((len(readings), *shape, 2), rng).view(np.complex64)[..., 0] * np.float32(size)

    gains, crosstalk = (error(max(first.max(), second.max()) + 1) for _ in range(2))
    gains, crosstalk = (each.take(first, axis=1) + each.take(second, axis=1) for each in (gains, crosstalk))
    weak = np.quantile(np.abs(readings[:, ::8]), 0.2, axis=1, keepdims=True).astype(np.float32)
    return readings * (1 + 0.008 * gains + 0.004 * error(len(first))) + 0.004 * weak * crosstalk
