"""The belt's networks as methods: whole frames in, pixels out."""

import numpy as np

from models.belt.pairs import clipped, falloff, usable_pairs
from models.belt.whitening import MOST_MISSING, Whitener
from models.network import Network
from models.profiles import of_kind
from models.profiles.belt import BeltProfile

NOISIEST = 0.06  # RMS of the log readings that no body explains; about 19 dB
CHEST = 0.9  # the least probability that this is a chest in a well-placed belt
SURE = 0.82  # the least probability, for a trusted frame, that all four findings are right


class Ringnet:
    """Images, findings and the self-check.

    A frame is `explained` if little of it is missing, it is not saturated, it lies close to the readings that
    bodies give, and the network knows it for a chest in a well-placed belt. It is `trusted` if the findings
    are sure as well.
    """

    scale = (0.0, 1.5)

    def __init__(self, network: Network) -> None:
        self.network, self._whitener = network, Whitener(**network.arrays())
        self._electrodes = of_kind(network.card.profile, BeltProfile).electrodes.count
        self._least_falloff = 0.3 * falloff(self._whitener.mean, self._electrodes)

    def __call__(self, readings: np.ndarray) -> dict[str, np.ndarray]:
        pairs, missing, contact = usable_pairs(readings, self._electrodes)
        features, noise = self._whitener(pairs, missing, self._electrodes)
        result = self.network(features)
        explained = (missing.mean(axis=1) <= MOST_MISSING) & (noise < NOISIEST) & (result.pop("chest") > CHEST)
        explained &= ~clipped(readings) & (
            falloff(np.log(np.abs(pairs) + 1e-12), self._electrodes) > self._least_falloff
        )
        sure = np.maximum(result["findings"], 1 - result["findings"]).prod(axis=1) >= SURE
        return result | {"contact": contact, "noise": noise, "explained": explained, "trusted": explained & sure}


class PaperNetwork:
    """The paper's FCNN or cGAN: they see the imaginary part alone."""

    scale = (0.0, 1.5)

    def __init__(self, network: Network) -> None:
        self.network = network

    def __call__(self, readings: np.ndarray) -> dict[str, np.ndarray]:
        return self.network(np.where(np.abs(readings) < 1e6, readings.imag, 0))
