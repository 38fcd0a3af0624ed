"""Whether the signal can be believed, frame by frame."""

import math

import numpy as np

from app.alarms.conditions import Verdict
from drivers.frames import Frame
from models.contact import OFF_CONTACT

_FROZEN_S = 1.2
_MEMORY_S = 0.3
_SETTLING_S = 0.7  # after an electrode comes off or back


class SignalCheck:
    def __init__(self, electrodes: int) -> None:
        self.contact = np.ones(electrodes)
        self.off: tuple[int, ...] = ()
        self.frozen = False
        self._usable_share = 1.0
        self._last: Frame | None = None
        self._changed_s, self._settled_s = 0.0, 0.0

    @property
    def reliable(self) -> bool:
        return self._usable_share > 0.5

    def admit(self, frame: Frame, contact: np.ndarray, usable: bool) -> bool:
        """Whether this frame may count towards measures and lung alarms."""
        last, self._last = self._last, frame
        if last and np.array_equal(frame.readings, last.readings):
            self.frozen = frame.time_s - self._changed_s >= _FROZEN_S
            return False
        self.frozen, self._changed_s = False, frame.time_s
        weight = 1 - math.exp((last.time_s - frame.time_s) / _MEMORY_S) if last else 1
        self._usable_share += weight * (usable - self._usable_share)
        self.contact += min(1, 3 * weight) * (np.minimum(contact, 1.5) - self.contact)
        if self.off or self.contact.min() < OFF_CONTACT:
            below = np.flatnonzero(self.contact < 1.3 * OFF_CONTACT).tolist()
            off = tuple(each for each in below if each in self.off or self.contact[each] < OFF_CONTACT)
            if off != self.off and last:
                self._settled_s = frame.time_s + _SETTLING_S
            self.off = off
        return usable and self.reliable and frame.time_s >= self._settled_s

    @property
    def settling(self) -> bool:
        return self._changed_s < self._settled_s

    def verdicts(self) -> dict[str, Verdict]:
        return {"no_signal": self.frozen, "electrode_off": self.off}
