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
