"""The voltages of a galvanic device, and their Jacobian."""

import numpy as np
from scipy import sparse

from models.fem.electrode_model import FAST, NOMINAL, ElectrodeModel, Placement
from models.fem.immersed import Medium
from models.fem.mesh import Resolution
from models.profiles.galvanic import GalvanicProfile

_CHUNK = 128  # readings whose fields are held at once


class GalvanicSolver:
    """A reading is sense · resistance · drive."""

    def __init__(self, profile: GalvanicProfile, resolution: Resolution = FAST) -> None:
        self.profile = profile
        self.model = ElectrodeModel(profile.outline, profile.electrodes, resolution)
        self._siemens_per_unit = profile.outline.height_mm / 1000

    def resistance(self, body: Medium, contacts: np.ndarray | float = 1, placement: Placement = NOMINAL) -> np.ndarray:
        """(electrodes, electrodes) in Ω, against the mean potential, for a conductivity in S/m on the unit disc.

        `contacts` are the contact impedances, in units of the profile's at 1 S/m.
        """
        return self._invert(self.model.admittance(body, self._coupling(contacts), placement))

    def linearise(self, drive: np.ndarray, sense: np.ndarray, basis: sparse.sparray) -> tuple[np.ndarray, np.ndarray]:
        """At 1 S/m throughout: the readings, and their derivative by each column of the (pixels, n) `basis`."""
        admittance, fields = self.model.fields(np.ones(basis.shape[0]), self._coupling(1))
        resistance = self._invert(admittance)
        fields = (fields.reshape(-1, len(resistance)) @ resistance).astype(np.float32)  # for a unit current
        shares = (self.model.pixel_shares @ basis).T.tocsr() * np.float32(-self._siemens_per_unit)
        jacobian = np.empty((len(drive), basis.shape[1]), np.float32)
        for start in range(0, len(drive), _CHUNK):
            driven, sensed = (fields @ each[start : start + _CHUNK].T.astype(np.float32) for each in (drive, sense))
            driven *= sensed
            jacobian[start : start + _CHUNK] = (shares @ (driven[::2] + driven[1::2])).T
        return np.vecdot(sense @ resistance, drive), jacobian

    def _coupling(self, contacts: np.ndarray | float) -> np.ndarray:
        return np.ones(self.model.count) / (self.profile.electrodes.contact_mm * contacts)

    def _invert(self, admittance: np.ndarray) -> np.ndarray:
        mean = np.full(admittance.shape, 1 / len(admittance))
        centring = np.eye(len(admittance)) - mean
        return (np.linalg.inv(centring @ admittance @ centring + mean) - mean) / self._siemens_per_unit
