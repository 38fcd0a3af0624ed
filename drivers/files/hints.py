"""What the user tells us of a file whose format does not hold it. Nothing here is ever guessed."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Hints:
    rate: float | None = None  # frames/s
    frequency: float | None = None  # MHz
    diameter: float | None = None  # mm
    wavelength: float | None = None  # nm
    first_deg: float | None = None  # where the first sensor sits, clockwise from the top
    clockwise: bool | None = None
    phase_unit: str | None = None

    def require(self, **defaults: Any) -> list[Any]:
        """Each hint, or else what the file says of it; raises `Unstated` for those that neither gives."""
        values = {
            name: default if getattr(self, name) is None else getattr(self, name) for name, default in defaults.items()
        }
        if lacking := [name for name, value in values.items() if value is None]:
            raise Unstated(lacking)
        return list(values.values())


class Unstated(ValueError):
    def __init__(self, names: list[str], remark: str = "") -> None:
        flags = (
            "--clockwise or --anticlockwise" if name == "clockwise" else f"--{name.replace('_', '-')}" for name in names
        )
        super().__init__(
            f"the file does not say all that is needed; give {', '.join(flags)}" + (f" ({remark})" if remark else "")
        )
        self.names, self.remark = names, remark
