"""What an alarm condition is, and the technical ones. The patient's own are in `rules`."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

# True or false; the electrodes concerned; or None where it cannot be told, which changes nothing.
type Verdict = bool | tuple[int, ...] | None


class Priority(IntEnum):
    LOW = 1
    MEDIUM = 2
    HIGH = 3


@dataclass(frozen=True)
class Condition:
    text: str
    kind: Literal["physiological", "technical"]
    priority: Priority
    onset_s: float = 0  # how long it must hold before the alarm is raised
    clear_s: float = 0  # how long it must be gone before the alarm ends

    @property
    def latching(self) -> bool:
        """Whether the alarm stays on the screen after its end, until someone has seen it."""
        return self.kind == "physiological" and self.priority == Priority.HIGH


TECHNICAL = {
    "no_signal": Condition("No signal", "technical", Priority.HIGH),
    "electrode_off": Condition("Electrode off", "technical", Priority.MEDIUM, 0.7, 1),
    "unreliable_image": Condition("Image unreliable", "technical", Priority.MEDIUM, 1.5, 1),
    "recording_failed": Condition("Recording failed", "technical", Priority.MEDIUM),
    "recording_space_low": Condition("Under an hour of disk space left", "technical", Priority.LOW),
    "sound_unavailable": Condition("No alarm sound", "technical", Priority.LOW),
}
