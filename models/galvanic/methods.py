"""Every way to reconstruct a galvanic device's frames."""

from collections.abc import Callable

import numpy as np

from models.galvanic.linear import Lbp, OneStep
from models.galvanic.networks import TankNet
from models.galvanic.sensitivity import Sensitivity

type DifferenceMethod = Callable[[np.ndarray], np.ndarray]  # each channel's relative change to each pixel's

NETWORKS = {"tank-net": TankNet}
ALGEBRAIC: dict[str, Callable[[Sensitivity], DifferenceMethod]] = {"one-step": OneStep, "lbp": Lbp}
