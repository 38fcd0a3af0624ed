"""The scores of Sensors 22(23), 9096, equations 6 to 9. For each, 1 is perfect and 0.3 acceptable."""

import math

import numpy as np

from models.bench.phantom import Phantom
from models.bench.scan import PIXELS

SCORES = ("r_cont", "ro_size", "r_size", "csd")


def step(value: float, contrast: float) -> float:
    """The paper's square root of a product, as its authors' code extends it to negative values."""
    product = value * (contrast if value > 0 else 2 - contrast)
    return math.copysign(math.sqrt(abs(product)), product)


def score(images: np.ndarray, phantom: Phantom) -> np.ndarray:
    """(2, 4): `SCORES` for μa and μs′, each a mean over the inclusions; NaN where they do not apply."""
    points, mask = PIXELS * phantom.ring.radii.real, phantom.ring.mask
    regions = [mask & (each.depth(points) > 0) for each in phantom.inclusions]
    outside = mask & ~np.any(regions, axis=0)
    table = np.full((2, len(SCORES)), np.nan)
    for row, (image, truth, level) in enumerate(
        zip(images, phantom.images(), (phantom.mua, phantom.musp), strict=True)
    ):
        low = np.percentile(image[outside], 10, method="nearest")
        rows = []
        for region in filter(np.any, regions):
            high, true_high = (np.percentile(each[region], 90, method="nearest") for each in (image, truth))
            if low > 0 and not math.isclose(true_high, level):
                contrast = 1 - abs((high / low - 1) / (true_high / level - 1) - 1)
                size = 1 - np.linalg.norm((image - truth)[region]) / np.linalg.norm(truth[region] - level)
                rows.append((contrast, size, step(size, contrast), step(step(size, contrast), contrast)))
        table[row] = np.mean(rows, axis=0) if rows else np.nan
    return table
