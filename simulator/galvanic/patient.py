"""The virtual patient, wearing electrodes that touch the skin."""

from collections.abc import Iterable

import numpy as np

from models.fem.electrode_model import COARSE, NOMINAL, Placement
from models.galvanic.solver import GalvanicSolver
from models.profiles.galvanic import GalvanicProfile
from simulator.belt.chest import Body
from simulator.belt.patient import Patient

_LEAST_CONDUCTIVITY = 1e-4  # S/m
_FLOATING_OHMS = 1e3


class GalvanicPatient(Patient):
    """Its frames are resistance matrices. Tissues keep the belt's conductivities, which are those at 100 MHz."""

    def __init__(self, profile: GalvanicProfile, seed: int, snr_db: float) -> None:
        super().__init__(profile.electrodes.count, seed, snr_db)
        self._solver = GalvanicSolver(profile, COARSE)

    def _respond(
        self, bodies: Iterable[Body], placement: Placement = NOMINAL, gaps_mm: np.ndarray | float = 0
    ) -> np.ndarray:
        def resistance(body: Body) -> np.ndarray:
            def conductivity(disc: np.ndarray) -> np.ndarray:
                return np.maximum(-body.paint(disc.ravel())[1].imag, _LEAST_CONDUCTIVITY, dtype=float).reshape(
                    disc.shape
                )

            return self._solver.resistance(conductivity, 10 * (1 + 10 * np.minimum(gaps_mm, 1)), placement).ravel()

        return np.array([resistance(body) for body in bodies])

    def _sense(self, response: np.ndarray) -> np.ndarray:
        matrix = response.real.reshape(self._electrodes, -1)
        # The SNR is that of a typical reading between neighbours, which is a difference of differences.
        noise = np.median(np.abs(np.diff(np.diff(matrix), axis=0))) * 10 ** (-self.snr_db / 20)
        matrix = matrix + self._rng.normal(0, noise, matrix.shape)
        for electrode in self.scenario.electrodes_off:  # it reads whatever it picks up, and passes no current
            matrix[electrode % self._electrodes] = self._rng.normal(0, _FLOATING_OHMS, self._electrodes)
            matrix[:, electrode % self._electrodes] = np.nan
        return matrix
