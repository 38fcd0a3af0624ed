"""What a rule may know of the patient."""

from collections.abc import Sequence
from typing import NamedTuple

from app.alarms.limits import Limits
from models.lungs.ventilation import Breath


class Signs(NamedTuple):
    """Breaths and periods are the recent ones, oldest first. An apnoea or a break in the signal empties both."""

    limits: Limits
    still_s: float  # since air last moved
    paused: bool  # there has been no breath since an apnoea began
    breaths: Sequence[Breath]
    periods: Sequence[float]
    findings: Sequence[bool | None]  # right air, right fluid, left air, left fluid; None where it cannot be told
