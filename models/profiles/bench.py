"""The profile of an optical ring scanner."""

from typing import Literal

from pydantic import Field

from models.profiles.parts import Section


class BenchProfile(Section):
    version: Literal[1]
    kind: Literal["bench"]
    name: str = Field(min_length=1, max_length=64)
    refractive_index: float = Field(1.4, ge=1.01, le=2)
    noise_floor: float = Field(1e-6, ge=1e-12, le=1e-2)

    @property
    def reading_count(self) -> int:
        return 240

    def differences(self, other: object) -> list[str]:
        return ["refractive_index"] * (self.refractive_index != getattr(other, "refractive_index", None))
