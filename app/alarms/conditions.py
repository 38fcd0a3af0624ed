"""Everything that can raise an alarm."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from models.belt.tissues import SIDES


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


def _each_side(name: str, text: str, priority: Priority, onset_s: float, clear_s: float) -> dict[str, Condition]:
    return {
        f"{name}_{side}": Condition(f"{side.capitalize()} {text}", "physiological", priority, onset_s, clear_s)
        for side in SIDES
    }


CONDITIONS = {
    **_each_side("pneumothorax", "pneumothorax", Priority.HIGH, 1, 3),
    "apnoea": Condition("Apnoea", "physiological", Priority.HIGH, 0, 0.5),
    **_each_side("ventilation_loss", "lung not ventilating", Priority.HIGH, 0, 3),
    **_each_side("effusion", "effusion", Priority.MEDIUM, 2, 5),
    "rate_low": Condition("Breathing rate low", "physiological", Priority.MEDIUM, 5, 3),
    "rate_high": Condition("Breathing rate high", "physiological", Priority.MEDIUM, 5, 3),
    "no_signal": Condition("No signal", "technical", Priority.HIGH),
    "electrode_off": Condition("Electrode off", "technical", Priority.MEDIUM, 0.7, 1),
    "unreliable_image": Condition("Image unreliable", "technical", Priority.MEDIUM, 1.5, 1),
    "recording_failed": Condition("Recording failed", "technical", Priority.MEDIUM),
    "recording_space_low": Condition("Under an hour of disk space left", "technical", Priority.LOW),
    "sound_unavailable": Condition("No alarm sound", "technical", Priority.LOW),
}
