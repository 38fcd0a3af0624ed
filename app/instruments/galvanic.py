"""Ordinary EIT, which images the change from a reference frame."""

from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import numpy as np

from app.alarms.engine import AlarmEngine
from app.instruments.choices import Choices, opening_frames, reference_frames
from app.instruments.interface import Images, Log, Options, Scale, check_method, round_up
from app.lungs.imager import Observations
from app.lungs.watcher import LungWatcher
from drivers.frames import Frame, Source
from drivers.wiring import Wiring
from models.fem.electrode_model import trace
from models.galvanic import quality
from models.galvanic.channels import Channels
from models.galvanic.linear import OneStep
from models.galvanic.methods import ALGEBRAIC, NETWORKS
from models.galvanic.reference import Misfit, Reference
from models.galvanic.sensitivity import Sensitivity
from models.profiles.galvanic import GalvanicProfile
from models.profiles.parts import Electrodes


class Solution(NamedTuple):
    change: np.ndarray  # of each channel
    rest: np.ndarray  # what the one-step image leaves of it
    pixels: np.ndarray
    contact: np.ndarray
    explained: np.ndarray


class Galvanic:
    anatomical, calibratable, calibration = False, False, None
    floor = 0.004

    def __init__(self, source: Source, options: Options) -> None:
        self.device, wiring = source.device, source.device.wiring
        assert wiring
        self._wiring = wiring
        self._choices = choices = Choices(GalvanicProfile, "galvanic", source, options)
        self.profile = choices.profile = _placed(choices.profile, wiring, source, options)
        self.outline = self.profile.outline
        self.electrodes: Electrodes = self.profile.electrodes
        self._channels = Channels(*wiring.matrices())
        self._sensitivity = Sensitivity(self.profile, self._channels)
        self.method: Callable[[str], Any] = choices.loader(NETWORKS, ALGEBRAIC, self._sensitivity)
        self._one_step: OneStep = self.method("one-step")
        self.methods = choices.designs(NETWORKS, "ktc2023") + list(ALGEBRAIC)
        self.default_method = self.methods[0]
        self.chosen_method = check_method(options.method or self.default_method, self.methods)
        self._reference: Reference | None = None
        self._reference_readings, self._reach = np.zeros(0), 0.1
        self._misfit = ""
        self._rest: np.ndarray | None = None  # of the last frame observed
        self._begin(reference_frames(options, self.device), opening_frames(source), "limits" in source.setup)

    @property
    def notice(self) -> str:
        misfit = "" if self._reference else _sentence(self._misfit)
        return misfit or "Air and fluid findings are not offered for this device"

    def setup(self) -> dict[str, Any]:
        return self._choices.setup(self.default_method)

    def procedure(self) -> NoReturn:
        raise ValueError("a galvanic device needs no calibration: its images show the change from a reference frame")

    def batch_size(self, method: str) -> int:
        return 8 if method in NETWORKS else 64

    def calibrated(self, frames: list[Frame]) -> np.ndarray:
        return np.array([frame.readings for frame in frames])

    def scales(self, method: str, images: Images) -> dict[str, Scale]:
        reach = round_up(self._reach)
        scales = {"change": Scale(-reach, reach, "Relative change of conductivity", "diverging")}
        return scales | {"segments": Scale(0, 2, "water · resistive · conductive")} if "segments" in images else scales

    def tables(self) -> dict[str, Any]:
        positions = trace(self.outline, self.electrodes.turns())[0]
        return dict(zip(("drive", "sense"), self._wiring.matrices(), strict=True)) | {
            "first_electrode_deg": self.electrodes.first_deg,
            "clockwise": self.electrodes.clockwise,
            "electrode_xy_mm": np.c_[positions.real, positions.imag],
            "pixel_mm": self.outline.pixel_mm,
            "units": "readings: voltages in the source's unit; change: relative, of conductivity; "
            "x is to the patient's left and y ventral",
        }

    def watcher(self, alarms: AlarmEngine, log: Log) -> LungWatcher:
        return LungWatcher(self, alarms, log)

    def reconstruct(self, frames: list[Frame], method: str) -> Images:
        solution = self._solve(frames)
        other = method in ALGEBRAIC and method != "one-step"
        pixels = self.method(method)(solution.change) if other else solution.pixels
        return self._as_images(frames, pixels, solution.explained, method)

    def observe(self, frames: list[Frame]) -> Observations:
        _, rest, pixels, contact, usable = self._solve(frames)
        usable &= quality.steady(rest, rest[:1] if self._rest is None else self._rest)
        if self.default_method not in NETWORKS:  # a tank's network is made for lost electrodes
            usable &= quality.attached(contact)
        self._rest = rest[-1:]
        doubt = "The signal is too noisy, or too much of it is missing"
        return Observations(
            aeration=-pixels,
            contact=contact,
            usable=usable,
            doubt=doubt if self._reference else _sentence(self._misfit.partition(":")[0]),
            newest=self._as_images(frames[-1:], pixels[-1:], usable[-1:], self.default_method),
        )

    def _begin(self, reference: list[Frame], opening: list[Frame], recorded: bool) -> None:
        """A file that does not fit is refused now. A device or its recording is watched all the same."""
        if opening and not recorded and not self._adopt(self.calibrated(opening)):
            raise ValueError(self._misfit)
        if reference:
            readings = np.ma.masked_invalid(self.calibrated(reference)).mean(axis=0).filled(np.nan)
            if not self._adopt(readings[None]):
                raise ValueError(f"in the reference, {self._misfit}")
        elif len(opening) == 1 and not recorded:
            raise ValueError("an image shows a change, and this file has a single frame: give a --reference")
        if self.default_method in NETWORKS:
            if not np.array_equal(np.sign(self._wiring.matrices()), self.profile.matrices()):
                raise ValueError(f"the frames' drive and sense pattern is not that of profile {self.profile.name}")
            self.method(self.default_method)
        if opening:
            self._solve(opening)

    def _adopt(self, frames: np.ndarray) -> Reference | None:
        """Take the first of these frames that fits the pattern as the reference."""
        for readings in frames:
            try:
                reference = Reference(self._channels, self._sensitivity.uniform, self._channels(readings))
            except Misfit as misfit:
                self._misfit = str(misfit)
            else:
                self._reference_readings, self._reference = readings, reference
                return reference
        return None

    def _solve(self, frames: list[Frame]) -> Solution:
        readings = self.calibrated(frames)
        if reference := self._reference or self._adopt(readings):
            change, contact = reference.change(self._channels(readings))
        else:
            change = np.full((len(frames), len(self._channels.drive)), np.nan, np.float32)
            contact = np.ones((len(frames), self.electrodes.count))
        pixels, rest = self._one_step.explain(change)
        explained = quality.explained(change, rest)
        self._reach = max(self._reach, float(np.abs(pixels[explained]).max(initial=0)))
        return Solution(change, rest, pixels, contact, explained)

    def _as_images(self, frames: list[Frame], pixels: np.ndarray, usable: np.ndarray, method: str) -> Images:
        images = {"change": self.outline.to_images(pixels), "trusted": usable}
        if method in NETWORKS and self._reference:
            images["segments"] = self.method(method)(self.calibrated(frames).real, self._reference_readings.real)
        return images


def _placed(profile: GalvanicProfile, wiring: Wiring, source: Source, options: Options) -> GalvanicProfile:
    """Where the electrodes sit is said by the user, else a recording, else the frames, else a named profile."""
    recorded = "profile" in source.setup and not options.profile
    named = bool(options.profile or options.network or recorded)
    if named and profile.electrodes.count != wiring.electrodes:
        count = profile.electrodes.count
        raise ValueError(f"the frames have {wiring.electrodes} electrodes, and profile {profile.name} has {count}")
    ring = {}
    for name in "first_deg", "clockwise":
        stated = None if recorded else getattr(wiring, name)
        ring[name] = getattr(profile.electrodes, name) if stated is None and (named or wiring.customary) else stated
    ring = dict(zip(ring, options.hints.require(**ring), strict=True))
    electrodes = profile.electrodes.model_validate(
        profile.electrodes.model_dump() | ring | {"count": wiring.electrodes}
    )
    return profile.model_copy(update={"electrodes": electrodes})


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
