"""All that the pipeline knows of an instrument."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from app.alarms.engine import AlarmEngine
from app.alarms.limits import Limits
from app.calibration.file import Calibration
from app.calibration.procedure import Procedure
from drivers.files.hints import Hints
from drivers.frames import Device, Event, Frame

type Images = dict[str, np.ndarray]  # the keys of `ringscope reconstruct`, each with a row for each frame
type Log = Callable[[Event], None]


@dataclass(frozen=True)
class Options:
    """What the user chose, in place of what came with the source."""

    profile: str | None = None
    network: Path | None = None
    calibration: Path | None = None
    reference: Path | None = None
    method: str | None = None
    hints: Hints = field(default_factory=Hints)
    raw: bool = False  # apply no calibration: one is about to be made


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    caption: str
    colours: str = "viridis"


@dataclass(frozen=True)
class Result:
    """The default method's work on one frame."""

    frame: Frame
    images: Images
    doubt: str  # why the picture must not be believed; empty if it may be


class Watcher(Protocol):
    """Follows the frames of one stream, and gives the alarm engine its verdicts."""

    @property
    def latest(self) -> Result | None: ...

    def watch(self, frames: list[Frame]) -> None: ...

    def notice(self, event: Event) -> None: ...

    def set_limits(self, limits: Limits) -> None: ...

    def summary(self) -> dict[str, Any]: ...


class Instrument(Protocol):
    device: Device
    methods: list[str]
    default_method: str  # the one behind measures and alarms
    chosen_method: str
    calibratable: bool

    @property
    def calibration(self) -> Calibration | None: ...

    @property
    def notice(self) -> str:
        """A standing limitation that the user must see."""

    def setup(self) -> dict[str, Any]:
        """What a recording must keep in order to give the same results."""

    def reconstruct(self, frames: list[Frame], method: str) -> Images: ...

    def scales(self, method: str, images: Images) -> dict[str, Scale]:
        """The images that a picture of a frame shows."""

    def procedure(self) -> Procedure: ...

    def batch_size(self, method: str) -> int:
        """How many frames it reconstructs in a moment."""

    def calibrated(self, frames: list[Frame]) -> np.ndarray: ...

    def tables(self) -> dict[str, Any]:
        """What another program needs in order to make sense of the readings: positions, pairs and units."""

    def watcher(self, alarms: AlarmEngine, log: Log) -> Watcher: ...


def round_up(value: float) -> float:
    """The end of a scale. It moves in steps, so that images can be compared by eye."""
    return float(f"{2 ** (np.ceil(2 * np.log2(max(value, 1e-4))) / 2):.2g}")


def check_method(method: str, methods: list[str]) -> str:
    if method.lower() not in methods:
        raise ValueError(f"no method {method!r} for this device; choose from: {', '.join(methods)}")
    return method.lower()
