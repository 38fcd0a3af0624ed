"""Alarms as the banner words and orders them."""

from dataclasses import dataclass, replace

from app.alarms.conditions import Priority
from app.alarms.engine import Alarm
from models.lungs.measures import SIDES


@dataclass(frozen=True)
class Message:
    text: str
    priority: Priority
    flashing: bool


def messages(alarms: list[Alarm]) -> list[Message]:
    """Most urgent first. Air and fluid on one side are one message."""
    ordered = sorted(alarms, key=lambda alarm: (-alarm.condition.priority, alarm.end_s is not None, alarm.start_s))
    by_name = {
        alarm.name: Message(
            alarm.text + (" (ended)" if alarm.end_s is not None else ""),
            alarm.condition.priority,
            not alarm.acknowledged,
        )
        for alarm in ordered
    }
    active = {alarm.name for alarm in alarms if alarm.end_s is None}
    for side in SIDES:
        air, fluid = f"pneumothorax_{side}", f"effusion_{side}"
        if {air, fluid} <= active:
            flashing = by_name.pop(fluid).flashing or by_name[air].flashing
            by_name[air] = replace(by_name[air], text=f"{side.capitalize()} hydropneumothorax", flashing=flashing)
    return list(by_name.values())
