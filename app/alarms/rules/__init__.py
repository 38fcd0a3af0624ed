"""The patient's alarms. Each rule is a module with its `CONDITIONS`, and a `judge` that is asked at every tick."""

from app.alarms.conditions import Condition, Verdict
from app.alarms.rules import apnoea, findings, rate, ventilation_loss
from app.alarms.rules.signs import Signs

RULES = findings, apnoea, ventilation_loss, rate
PHYSIOLOGICAL: dict[str, Condition] = {name: each for rule in RULES for name, each in rule.CONDITIONS.items()}


def judge(signs: Signs) -> dict[str, Verdict]:
    return {name: verdict for rule in RULES for name, verdict in zip(rule.CONDITIONS, rule.judge(signs), strict=True)}
