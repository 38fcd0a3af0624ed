"""Every way to reconstruct a bench's scans."""

from collections.abc import Callable

import numpy as np

from models.bench.linear import LinearStep, Tikhonov
from models.bench.networks import FacingNetwork, PaperNetwork
from models.bench.scan import Ring
from models.network import Network
from models.profiles.bench import BenchProfile

type BenchMethod = Callable[[np.ndarray, Ring], np.ndarray]  # one scan to μa and μs′, (2, 64, 64)

NETWORKS: dict[str, Callable[[Network], BenchMethod]] = {
    "facing-net": FacingNetwork,
    "paper-net": PaperNetwork,
    "fcnn": PaperNetwork,
}
ALGEBRAIC: dict[str, Callable[[BenchProfile], BenchMethod]] = {"lbp": LinearStep, "tikhonov": Tikhonov}
