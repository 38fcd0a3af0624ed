"""Alarm limits, within safe ranges."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from drivers.settings import parse_settings


class Limits(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    apnoea: float = Field(20, ge=5, le=60, title="Apnoea after", description="s")
    rate_low: float = Field(6, ge=3, le=40, title="Lowest rate", description="/min")
    rate_high: float = Field(40, ge=15, le=120, title="Highest rate", description="/min")
    ventilation_loss: float = Field(20, ge=10, le=40, title="Least share of a side", description="%")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.rate_low >= self.rate_high:
            raise ValueError("rate_low must be below rate_high")
        return self

    def changed(self, changes: Mapping[str, Any]) -> Limits:
        return parse_settings(Limits, self.model_dump() | dict(changes), "limit")


PRESETS = {
    "adult": Limits(),
    "child": Limits(rate_low=12, rate_high=50),
    "neonate": Limits(apnoea=15, rate_low=20, rate_high=80),
}


def parse_limits(assignments: list[str]) -> dict[str, Any]:
    """From NAME=VALUE texts. `preset=child` stands for all the limits of that preset."""
    changes: dict[str, Any] = {}
    for assignment in assignments:
        name, _, value = (part.strip().lower() for part in assignment.partition("="))
        if name != "preset":
            changes[name.replace("-", "_").removesuffix("_s")] = value
        elif value in PRESETS:
            changes = PRESETS[value].model_dump() | changes
        else:
            raise ValueError(f"no preset {value!r}; choose from: {', '.join(PRESETS)}")
    return changes
