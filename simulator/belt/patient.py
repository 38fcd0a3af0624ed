"""A virtual patient in a belt. Key states are solved, and frames are interpolated between them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from models.belt.tissues import AIR, FLUID, findings_of
from models.fem.electrode_model import NOMINAL, Placement
from models.noise import add_noise, draw_gains
from models.profiles.belt import BeltProfile, pair_order
from simulator.belt.anatomy import varied_chest
from simulator.belt.chest import Body, Chest, Tank, medium
from simulator.belt.samples import solver_for
from simulator.belt.scenarios import SCENARIOS, Scenario
from simulator.belt.vitals import Vitals
from simulator.belt.wear import draw_wear

_SEVERITY_STEP, _SLIP_STEP = 0.0125, 0.05
_BLEND_S = 0.4
# Right and left inflation, ventral excess and heart contraction: enough to fix every term of `_terms`.
_KEY_VITALS = [(0.5, 0.5, 0, 0), (0, 0.5, 0, 0), (1, 0.5, 0, 0), (0.5, 0, 0, 0), (0.5, 1, 0, 0), (1, 1, 0, 0),
               (0.5, 0.5, 0.2, 0), (0.5, 0.5, 0, 1)]  # fmt: skip


def _terms(right: float, left: float, ventral: float, beat: float) -> np.ndarray:
    return np.array([1, right, left, right**2, left**2, right * left, ventral, beat], np.float32)


@dataclass(frozen=True)
class Posture:
    """Everything that changes slowly, and so needs key states of its own."""

    label: int = 0
    severity: float = 0
    slip: float = 0
    squeeze: float = 0
    electrodes_off: tuple[int, ...] = ()
    contents: str = "chest"


class Patient(ABC):
    def __init__(self, electrodes: int, seed: int, snr_db: float, variety: float = 0.5) -> None:
        self._rng = rng = np.random.default_rng([seed, 0xBE17])
        self._electrodes, self.snr_db = electrodes, snr_db
        self._chest = varied_chest(0, rng, variety)
        self._wear = draw_wear(rng, electrodes)
        self.vitals = Vitals(rng)
        self.scenario, self._elapsed_s = SCENARIOS["healthy"], 0.0
        self._label, self._severity, self._squeeze = 0, 0.0, 0.0
        self._keys = lru_cache(8)(self._solve)
        self._blend: np.ndarray | None = None

    def play(self, scenario: Scenario) -> None:
        self.scenario, self._elapsed_s = scenario, 0

    def advance(self, seconds: float) -> np.ndarray:
        """A frame, this much later."""
        self._elapsed_s += seconds
        keys = self._keys(self._posture(seconds))
        if self._blend is None or self.scenario.contents != "chest":
            self._blend = keys.copy()
        self._blend += np.float32(1 - math.exp(-3 * seconds / _BLEND_S)) * (keys - self._blend)
        return self._sense(_terms(*self.vitals.advance(seconds, self.scenario, self._elapsed_s)) @ self._blend)

    @abstractmethod
    def _respond(
        self, bodies: Iterable[Body], placement: Placement = NOMINAL, gaps_mm: np.ndarray | float = 0
    ) -> np.ndarray:
        """A row for each body, of values that change smoothly with it."""

    @abstractmethod
    def _sense(self, response: np.ndarray) -> np.ndarray:
        """The frame that a device makes of such a row."""

    def _posture(self, seconds: float) -> Posture:
        scenario = self.scenario
        if not scenario.growth_s:
            self._label, self._severity = scenario.label, scenario.severity
        elif self._label != scenario.label:  # one disease clears before the next begins
            self._severity = max(0, self._severity - 0.25 * seconds)
            self._label = self._label if self._severity else scenario.label
        elif self._label:
            self._severity = min(scenario.severity, self._severity + seconds * scenario.severity / scenario.growth_s)
        if not scenario.moving or self._rng.random() < seconds / 8:
            self._squeeze = int(self._rng.integers(-2, 3)) / 100 if scenario.moving else 0
        step = _SEVERITY_STEP * (1 if scenario.growth_s > 30 else 4)  # fast growth is blended over
        severity = step * round(self._severity / step)
        slip = _SLIP_STEP * round(scenario.slip_pitches * min(1, self._elapsed_s / 60) / _SLIP_STEP)
        label = self._label if severity else 0
        return Posture(label, severity, slip, self._squeeze, scenario.electrodes_off, scenario.contents)

    def _solve(self, posture: Posture) -> np.ndarray:
        """The coefficient of each of `_terms` in the response."""
        if posture.contents != "chest":
            states = self._respond([Tank(AIR if posture.contents == "empty" else FLUID)]).repeat(
                len(_KEY_VITALS), axis=0
            )
        else:
            worn, gaps = self._wear.placement, np.array(self._wear.gaps_mm)
            gaps[[electrode % len(gaps) for electrode in posture.electrodes_off]] = 60
            placement = replace(
                worn,
                width=worn.width + posture.squeeze,
                depth=worn.depth - posture.squeeze,
                slide=worn.slide - math.copysign(posture.slip, worn.slide) + 4 * posture.squeeze,
            )
            states = self._respond((self._chest_at(posture, *vitals) for vitals in _KEY_VITALS), placement, gaps)
        return np.linalg.solve([_terms(*vitals) for vitals in _KEY_VITALS], states).astype(np.complex64)

    def _chest_at(self, posture: Posture, right: float, left: float, ventral: float, beat: float) -> Chest:
        chest, lesions = self._chest, findings_of(posture.label).reshape(2, 2)
        first, second = (
            replace(lung, inflation=inflation, gradient=lung.gradient + 1j * ventral / 80).sick(
                air, fluid, posture.severity
            )
            for lung, inflation, (air, fluid) in zip(chest.lungs, (right, left), lesions, strict=True)
        )
        heart, *others = chest.organs
        heart = replace(heart, shape=replace(heart.shape, axes=heart.shape.axes * (1 - 0.05 * beat)))
        return replace(chest, lungs=(first, second), organs=(heart, *others))


class BeltPatient(Patient):
    """Its frames are whole frames of the capacitive belt."""

    def __init__(self, profile: BeltProfile, seed: int, snr_db: float = 50, variety: float = 0.5) -> None:
        super().__init__(count := profile.electrodes.count, seed, snr_db, variety)
        self.profile = profile
        driven, sensing = pair_order(count)
        self._gain, self._drift = (
            draw_gains((count,), self._rng)[driven] * draw_gains((count,), self._rng)[sensing] for _ in "ab"
        )

    def _respond(
        self, bodies: Iterable[Body], placement: Placement = NOMINAL, gaps_mm: np.ndarray | float = 0
    ) -> np.ndarray:
        solver = solver_for(self.profile)
        states = np.array([solver.readings(medium(body, self.profile), placement, gaps_mm) for body in bodies])
        return np.log(states[0]) + np.log(states / states[0])

    def _sense(self, response: np.ndarray) -> np.ndarray:
        readings = np.exp(response) * self._gain
        if drift := self.scenario.drift_per_min:
            readings *= 1 + (self._drift - 1) * min(1, drift * self._elapsed_s / 60)
        return add_noise(readings, self.snr_db, self._rng)
