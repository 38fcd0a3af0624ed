"""The state of a lung, in words."""

from dataclasses import dataclass

from app.alarms.conditions import Priority
from app.alarms.engine import Alarm
from app.lungs.watcher import LungWatcher
from models.lungs.measures import SIDES

_NAMES = {(True, False): "Pneumothorax", (False, True): "Effusion", (True, True): "Hydropneumothorax"}


@dataclass(frozen=True)
class LungState:
    text: str
    detail: str = ""
    priority: Priority | None = None
    clear: bool = False  # only ever true with a good signal and sure findings


def lung_state(side: str, watcher: LungWatcher, alarms: list[Alarm], doubted: bool) -> LungState:
    active = {alarm.name: alarm.condition.priority for alarm in alarms if alarm.end_s is None}
    own = slice(2 * SIDES.index(side), 2 * SIDES.index(side) + 2)
    air, fluid, still = (f"{name}_{side}" in active for name in ("pneumothorax", "effusion", "ventilation_loss"))
    priority = max((each for name, each in active.items() if name.endswith(side)), default=None)
    probabilities = watcher.findings.probabilities
    if air or fluid:
        sizes = zip(("air", "fluid"), watcher.findings.areas[own], (air, fluid), strict=True)
        detail = " · ".join(f"{name} {area:.0f} cm²" for name, area, present in sizes if present)
        return LungState(_NAMES[air, fluid], "as last seen" if doubted else detail, priority)
    if still:
        return LungState("Not ventilating", ("as last seen" if doubted else ""), priority)
    if not watcher.imager.anatomical:
        return LungState("Not assessed", "for air or fluid")
    if doubted or probabilities is None:
        return LungState("Unknown", "findings withheld")
    verdicts = zip(("air", "fluid"), watcher.findings.present[own], strict=True)
    if possible := [name for name, present in verdicts if present is not False]:
        return LungState("Uncertain", f"possible {' and '.join(possible)}")
    return LungState("No air or fluid", clear=True)
