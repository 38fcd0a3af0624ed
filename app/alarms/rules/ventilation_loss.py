"""One side's share of the breath has collapsed."""

from itertools import takewhile

from app.alarms.conditions import Condition, Priority, Verdict
from app.alarms.rules.signs import Signs
from models.lungs.measures import SIDES

CONDITIONS = {
    f"ventilation_loss_{side}": Condition(
        f"{side.capitalize()} lung not ventilating", "physiological", Priority.HIGH, clear_s=3
    )
    for side in SIDES
}
_SPAN_S = 7  # of the breaths that show it


def judge(signs: Signs) -> list[Verdict]:
    return [_lost(signs, side) if signs.breaths else None for side in SIDES]


def _lost(signs: Signs, side: str) -> Verdict:
    """True once a run of lopsided breaths has gone on long enough; false at the first fair one."""
    least = signs.limits.ventilation_loss / 100
    if not (run := list(takewhile(lambda breath: breath.shares[side] < least, reversed(signs.breaths)))):
        return False
    last, first = run[0], run[-1]
    return last.peak_s - first.peak_s + min(last.period_s or 0, 3 * (last.peak_s - last.start_s)) >= _SPAN_S or None
