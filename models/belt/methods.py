"""Every way to reconstruct a belt's frames."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from models.belt.levenberg_marquardt import LevenbergMarquardt
from models.belt.linear import Landweber, Lbp, Tpinv
from models.belt.networks import PaperNetwork, Ringnet
from models.network import Network
from models.profiles.belt import BeltProfile


class BeltMethod(Protocol):
    @property
    def scale(self) -> tuple[float, float]:
        """The conductivities that its images span, in S/m."""

    def __call__(self, readings: np.ndarray) -> dict[str, np.ndarray]:
        """From whole frames to at least "conductivity", (frames, pixels inside)."""


NETWORKS: dict[str, Callable[[Network], BeltMethod]] = {
    "ringnet": Ringnet,
    "ringnet-ideal": Ringnet,
    "fcnn": PaperNetwork,
    "fcnn-30db": PaperNetwork,
    "cgan": PaperNetwork,
    "cgan-30db": PaperNetwork,
}
ALGEBRAIC: dict[str, Callable[[BeltProfile], BeltMethod]] = {
    "lbp": Lbp,
    "tpinv": Tpinv,
    "landweber": Landweber,
    "lm": LevenbergMarquardt,
}
