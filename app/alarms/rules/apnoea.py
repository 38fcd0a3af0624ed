"""No air moves, in or out."""

from app.alarms.conditions import Condition, Priority, Verdict
from app.alarms.rules.signs import Signs

CONDITIONS = {"apnoea": Condition("Apnoea", "physiological", Priority.HIGH, clear_s=0.5)}


def judge(signs: Signs) -> list[Verdict]:
    return [signs.still_s >= signs.limits.apnoea]
