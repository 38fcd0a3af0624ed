"""Breathing that is too slow or too fast."""

from statistics import median

from app.alarms.conditions import Condition, Priority, Verdict
from app.alarms.rules.signs import Signs

CONDITIONS = {
    f"rate_{end}": Condition(f"Breathing rate {end}", "physiological", Priority.MEDIUM, onset_s=5, clear_s=3)
    for end in ("low", "high")
}


def judge(signs: Signs) -> list[Verdict]:
    periods, limits = signs.periods, signs.limits
    if len(periods) < 2:
        return [False if signs.paused else None] * 2  # the apnoea alarm has taken over
    return [60 / min(periods[-1], periods[-2]) < limits.rate_low, 60 / median(periods) > limits.rate_high]
