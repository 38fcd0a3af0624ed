"""The readings of a capacitively coupled belt, and their Jacobian."""

import numpy as np

from models.fem.electrode_model import FAST, NOMINAL, ElectrodeModel, Placement
from models.fem.immersed import Medium
from models.fem.mesh import Resolution
from models.profiles.belt import EPSILON_0, BeltProfile, pair_ends, pair_order


class BeltSolver:
    """Mutual capacitances in pF, from the complex relative permittivity εr − jσ/(ωε0)."""

    def __init__(self, profile: BeltProfile, resolution: Resolution = FAST) -> None:
        self.profile = profile
        self.model = ElectrodeModel(profile.outline, profile.electrodes, resolution)
        self._to_picofarads = -EPSILON_0 * profile.outline.height_mm

    def readings(self, body: Medium, placement: Placement = NOMINAL, gaps_mm: np.ndarray | float = 0) -> np.ndarray:
        """A whole frame, with air gaps under the electrodes."""
        admittance = self.model.admittance(body, self._coupling(gaps_mm), placement)
        return (self._to_picofarads * admittance[pair_order(self.model.count)]).astype(np.complex64)

    def linearise(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For a pixel image, with each pair once: the readings and their (pairs, pixels) Jacobian."""
        admittance, fields = self.model.fields(pixels, self._coupling(0))
        first, second = pair_ends(self.model.count)
        jacobian = self.model.sensitivity(fields.take(first, axis=2), fields.take(second, axis=2))
        return self._to_picofarads * admittance[first, second], self._to_picofarads * jacobian

    def _coupling(self, gaps_mm: np.ndarray | float) -> np.ndarray:
        insulation = self.profile.insulation
        return np.ones(self.model.count) / (insulation.thickness_mm / insulation.permittivity + gaps_mm)
