"""The profile of a galvanic EIT device: currents in, voltages out."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from models.profiles.parts import Electrodes, Outline, Section

type Pairs = Annotated[tuple[tuple[int, int], ...], Field(min_length=1, max_length=256)]


class Contacts(Electrodes):
    count: int = Field(ge=4, le=128)
    contact_mm: float = Field(2, ge=0.01, le=1000)  # the depth of body that resists as much as a contact
    noisy: tuple[int, ...] = ()  # electrodes that a network should lean on less, counted from 1


class Pattern(Section):
    """Every sense pair is read during every drive pair. Each is plus, then minus, counted from 1."""

    drive: Pairs
    sense: Pairs


class GalvanicProfile(Section):
    version: Literal[1]
    kind: Literal["galvanic"]
    name: str = Field(min_length=1, max_length=64)
    outline: Outline
    electrodes: Contacts
    pattern: Pattern | None = None  # only a network needs it; frames bring their own

    @model_validator(mode="after")
    def _pattern_fits(self) -> Self:
        for plus, minus in self.pattern.drive + self.pattern.sense if self.pattern else ():
            if plus == minus or not 1 <= min(plus, minus) <= max(plus, minus) <= self.electrodes.count:
                raise ValueError(f"[{plus}, {minus}] is no pair of electrodes from 1 to {self.electrodes.count}")
        return self

    @property
    def reading_count(self) -> int | None:
        return len(self.pattern.drive) * len(self.pattern.sense) if self.pattern else None

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The pattern as (drives, electrodes) and (senses, electrodes)."""
        if not self.pattern:
            raise ValueError(f"profile {self.name} has no [pattern], which a network needs")
        each = np.eye(self.electrodes.count)
        return [1, -1] @ each[np.array(self.pattern.drive) - 1], [1, -1] @ each[np.array(self.pattern.sense) - 1]

    def matrices(self) -> tuple[np.ndarray, np.ndarray]:
        """Each reading's drive and sense."""
        drives, senses = self.pairs()
        return np.repeat(drives, len(senses), axis=0), np.tile(senses, (len(drives), 1))

    def differences(self, other: object) -> list[str]:
        sections = ("outline", "electrodes", "pattern")
        return [name for name in sections if getattr(self, name) != getattr(other, name, None)]
