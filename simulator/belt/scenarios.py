"""What can happen to the virtual patient and the belt."""

from dataclasses import dataclass
from typing import Literal

from models.lungs.measures import SIDES


@dataclass(frozen=True)
class Scenario:
    label: int = 0  # the phantom's class: 4 × right + left
    severity: float = 0.3
    growth_s: float = 4  # from nothing to that severity; 0 if it was there before the belt went on
    rate_per_min: float | None = None  # None is the patient's own
    depths: tuple[float, float] = (1, 1)  # of the right and the left lung's breath
    irregular: bool = False
    coughing: bool = False
    moving: bool = False
    slip_pitches: float = 0  # over a minute
    drift_per_min: float = 0  # of the amplifiers' gains, in units of their usual spread
    electrodes_off: tuple[int, ...] = ()
    peep_steps: tuple[float, ...] = ()  # cmH2O
    contents: Literal["chest", "empty", "filled"] = "chest"
    stream: Literal["running", "stopped", "frozen"] = "running"


PEEP_STEP_S = 30
_DISEASES = {"pneumothorax": 1, "effusion": 2, "hydropneumothorax": 3}

SCENARIOS = {
    "healthy": Scenario(),
    **{
        f"{disease}_{side}": Scenario(label=state << shift)
        for disease, state in _DISEASES.items()
        for side, shift in zip(SIDES, (2, 0), strict=True)
    },
    "slow_pneumothorax_right": Scenario(label=4, growth_s=300),
    "slow_pneumothorax_left": Scenario(label=1, growth_s=300),
    "existing_pneumothorax_right": Scenario(label=4, growth_s=0),
    "existing_pneumothorax_left": Scenario(label=1, growth_s=0),
    "apnoea": Scenario(depths=(0, 0)),
    "ventilation_loss_right": Scenario(depths=(0, 1)),
    "ventilation_loss_left": Scenario(depths=(1, 0)),
    "slow_breathing": Scenario(rate_per_min=4.5),
    "fast_breathing": Scenario(rate_per_min=46, depths=(0.8, 0.8)),
    "irregular_breathing": Scenario(irregular=True),
    "coughing": Scenario(coughing=True),
    "movement": Scenario(moving=True),
    "slipping_belt": Scenario(slip_pitches=0.5),
    "drift": Scenario(drift_per_min=0.1),
    "peep_trial": Scenario(peep_steps=(20, 17, 14, 11, 8, 5)),
    "electrode_off": Scenario(electrodes_off=(7,)),
    "two_electrodes_off": Scenario(electrodes_off=(7, 20)),
    "stream_stops": Scenario(stream="stopped"),
    "stream_freezes": Scenario(stream="frozen"),
    "empty": Scenario(contents="empty"),
    "filled": Scenario(contents="filled"),
}
