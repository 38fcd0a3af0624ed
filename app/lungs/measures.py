"""The figures of a breath, as the screen, the trends and the exports name them."""

import math
from dataclasses import dataclass

import numpy as np

from models.belt.tissues import FINDINGS
from models.lungs.ventilation import Breath


@dataclass(frozen=True)
class Measure:
    label: str
    unit: str
    digits: int = 0

    def format(self, value: float) -> str:
        return f"{value:z.{self.digits}f}" if math.isfinite(value) else "–"


MEASURES = {
    "rate_per_min": Measure("Rate", "/min"),
    "tidal_variation": Measure("Tidal variation", "a.u.", 1),
    "end_expiratory_change_percent": Measure("End-expiratory change", "% of tidal"),
    "left_percent": Measure("Left share", "%"),
    "dorsal_percent": Measure("Dorsal share", "%"),
    "centre_dorsal_percent": Measure("Centre, ventral to dorsal", "%"),
    "centre_left_percent": Measure("Centre, right to left", "%"),
    "inhomogeneity": Measure("Inhomogeneity", "", 2),
    "silent_ventral_percent": Measure("Silent spaces, ventral", "%"),
    "silent_dorsal_percent": Measure("Silent spaces, dorsal", "%"),
    "delay_spread_percent": Measure("Delay spread", "%", 1),
    **{f"{finding.replace(' ', '_')}_cm2": Measure(finding.capitalize(), "cm²") for finding in FINDINGS},
}


def measures_of(breath: Breath, rate: float | None, reference: Breath, areas: np.ndarray | None) -> dict[str, float]:
    """NaN for what cannot be had."""
    values = (
        rate or math.nan,
        100 * breath.tidal_variation,
        100 * (breath.end_expiratory - reference.end_expiratory) / reference.tidal_variation,
        100 * breath.shares["left"],
        100 * (breath.shares["layer 3"] + breath.shares["layer 4"]),
        *breath.centre,
        breath.inhomogeneity,
        *(breath.silent_spaces or [math.nan] * 2),
        breath.delay_spread,
        *([math.nan] * 4 if areas is None else areas.tolist()),
    )
    return dict(zip(MEASURES, values, strict=True))
