"""Air or fluid round a lung."""

from app.alarms.conditions import Condition, Priority, Verdict
from app.alarms.rules.signs import Signs
from models.lungs.measures import SIDES

_DISEASES = {"pneumothorax": (Priority.HIGH, 1, 3), "effusion": (Priority.MEDIUM, 2, 5)}
CONDITIONS = {
    f"{disease}_{side}": Condition(f"{side.capitalize()} {disease}", "physiological", *urgency)
    for side in SIDES
    for disease, urgency in _DISEASES.items()
}


def judge(signs: Signs) -> list[Verdict]:
    return list(signs.findings)
