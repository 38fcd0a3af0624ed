"""What the lung watcher needs from a device that images the chest."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from app.instruments.interface import Images
from drivers.frames import Frame
from models.profiles.parts import Electrodes, Outline


@dataclass(frozen=True)
class Observations:
    """A row for each frame; images are vectors of the pixels inside the outline."""

    aeration: np.ndarray  # rises with air
    contact: np.ndarray  # of each electrode, as a share of a typical one's
    usable: np.ndarray
    doubt: str  # what to tell the user of frames that are not usable
    newest: Images  # the last frame's, for the screen
    lung: np.ndarray | None = None  # how surely each pixel is lung; this and the rest need a network
    findings: np.ndarray | None = None
    areas: np.ndarray | None = None  # of each finding, in cm²


class LungImager(Protocol):
    outline: Outline
    electrodes: Electrodes
    anatomical: bool  # whether it gives `lung`, `findings` and `areas`
    floor: float  # the smallest swing in mean aeration that is breathing

    def observe(self, frames: list[Frame]) -> Observations: ...
