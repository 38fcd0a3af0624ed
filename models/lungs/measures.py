"""Measures of one breath. Images are vectors of the pixels inside the body, and rise with air."""

import numpy as np

SIDES = ("right", "left")  # the patient's; the right is on the image's left
LAYERS = ("layer 1", "layer 2", "layer 3", "layer 4")  # ventral to dorsal
QUADRANTS = ("ventral right", "ventral left", "dorsal right", "dorsal left")
REGIONS = (*SIDES, *LAYERS, *QUADRANTS)


class Geometry:
    def __init__(self, mask: np.ndarray) -> None:
        rows, columns = np.nonzero(mask)
        # From 0 at the front to 1 at the back, and from the patient's right to left.
        self.depth, self.across = ((each - each.min() + 0.5) / (np.ptp(each) + 1) for each in (rows, columns))
        left = self.across > 0.5
        dorsal = self.depth > 0.5
        layer = (4 * self.depth).astype(int)
        quadrant = 2 * dorsal + left
        members = [~left, left, *(layer == each for each in range(4)), *(quadrant == each for each in range(4))]
        self.regions = np.array(members, np.float32)

    def shares(self, tidal: np.ndarray) -> dict[str, float]:
        return dict(zip(REGIONS, (self.regions @ tidal / tidal.sum()).tolist(), strict=True))

    def centre(self, tidal: np.ndarray) -> tuple[float, float]:
        """The centre of ventilation in %: from ventral to dorsal, and from right to left."""
        return float(100 * tidal @ self.depth / tidal.sum()), float(100 * tidal @ self.across / tidal.sum())

    def silent_spaces(self, tidal: np.ndarray, lung: np.ndarray) -> tuple[float, float]:
        """The % of the anatomical lung that barely moves: above, and below, the centre of ventilation."""
        silent = lung & (tidal <= 0.1 * tidal[lung].max())
        dependent = 100 * self.depth > self.centre(tidal)[0]
        return float(100 * (silent & ~dependent).sum() / lung.sum()), float(
            100 * (silent & dependent).sum() / lung.sum()
        )


def ventilated(tidal: np.ndarray) -> np.ndarray:
    return tidal >= 0.15 * tidal.max()


def inhomogeneity(tidal: np.ndarray, lung: np.ndarray) -> float:
    return float(np.abs(tidal[lung] - np.median(tidal[lung])).sum() / tidal[lung].sum())


def ventilation_delay(inspiration: np.ndarray) -> np.ndarray:
    """From (ticks, pixels) of an inspiration: when each pixel reached 40% of its rise, in % of the time."""
    risen = (inspiration - inspiration[0]) / (inspiration[-1] - inspiration[0])
    after = (risen >= 0.4).argmax(axis=0)
    pixels = np.arange(risen.shape[1])
    below, above = risen[after - 1, pixels], risen[after, pixels]
    return 100 * (after - (above - 0.4) / (above - below)) / (len(inspiration) - 1)
