"""Alarm sounds and flashing, after the conventions of IEC 60601-1-8."""

import numpy as np

from app.alarms.conditions import Priority

SAMPLE_RATE = 22_050
FLASH_HZ = {Priority.HIGH: 2.0, Priority.MEDIUM: 0.6, Priority.LOW: 0.0}
REPEAT_S = {Priority.HIGH: 8.0, Priority.MEDIUM: 15.0, Priority.LOW: 60.0}  # from one burst's start to the next

_FIVE = [0.08, 0.08, 0.31, 0.08]
# The length of a pulse, and the gap after each.
_RHYTHMS: dict[Priority, tuple[float, list[float]]] = {
    Priority.HIGH: (0.15, [*_FIVE, 0.6, *_FIVE, 0]),
    Priority.MEDIUM: (0.2, [0.18, 0.18, 0]),
    Priority.LOW: (0.2, [0]),
}
_PITCH_HZ = {Priority.HIGH: 660, Priority.MEDIUM: 523, Priority.LOW: 440}


def burst(priority: Priority) -> np.ndarray:
    """16-bit samples: pulses of a fundamental with four harmonics."""
    length, gaps = _RHYTHMS[priority]
    time = np.arange(round(length * SAMPLE_RATE)) / SAMPLE_RATE
    tone = sum(np.sin(2 * np.pi * order * _PITCH_HZ[priority] * time) / np.sqrt(order) for order in range(1, 6))
    pulse = tone * np.clip(np.minimum(time, length - time) / 0.02, 0, 1) * 3200 * priority
    return np.concatenate([np.r_[pulse, np.zeros(round(gap * SAMPLE_RATE))] for gap in gaps]).astype("<i2")


def lit(priority: Priority, time_s: float) -> bool:
    return time_s * FLASH_HZ[priority] % 1 < 0.55
