"""The tissues that a chest is made of, and the findings that the monitor reports."""

from enum import IntEnum

import numpy as np


class Tissue(IntEnum):
    FAT = 0
    MUSCLE = 1
    BONE = 2
    HEART = 3
    RIGHT_LUNG = 4
    LEFT_LUNG = 5
    AIR = 6
    FLUID = 7


FINDINGS = ("right air", "right fluid", "left air", "left fluid")
ELLIPSES = 16  # the label of the paper's class that is no chest
FOREIGN = 17  # the label of other bodies whose image must not be trusted

# Relative permittivity − j × conductivity in S/m, at 100 MHz (Sensors 23(18), 7774).
INSPIRED_LUNG = 31.6 - 0.306j
EXPIRED_LUNG = 67.1 - 0.559j
AIR = 1 + 0j
FLUID = 70 - 1.4j
HEART = 90.8 - 0.733j
BONE = 10.53 - 0.0643j
FAT = 12.7 - 0.068j


def findings_of(label: np.ndarray | int) -> np.ndarray:
    """The four findings of a class 4 × right + left, where a lung is 1 with air plus 2 with fluid."""
    return np.asarray(label)[..., None] >> np.array([2, 3, 0, 1]) & 1 == 1
