"""Tank-net as a method: readings and a reference in, classes out."""

import numpy as np

from models.galvanic.segments import STEPS, WATER
from models.galvanic.tank_features import TankFeatures
from models.network import Network
from models.profiles import of_kind
from models.profiles.galvanic import GalvanicProfile

_OUTSIDE = np.hypot(STEPS, STEPS[:, None]) > 0.97


class TankNet:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._features = TankFeatures(of_kind(network.card.profile, GalvanicProfile), network.arrays()["modes"])

    def __call__(self, readings: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """(frames, 256, 256) classes, from readings in the order of the profile's pattern."""
        shape = self._features.water.shape
        changes = self._features.scaled(readings.reshape(-1, *shape), reference.reshape(shape))
        features = [self._features(change[None], np.abs(change) < 1e4) for change in changes]
        classes = self._network(np.concatenate(features))["probabilities"].argmax(axis=1)
        return np.where(_OUTSIDE, WATER, classes).astype(np.uint8)
