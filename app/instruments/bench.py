"""The optical bench."""

import math
from typing import Any

import numpy as np

from app.alarms.engine import AlarmEngine
from app.breast import BreastWatcher, Examination
from app.calibration.bench import BenchProcedure, ring_of
from app.instruments.choices import Choices, reference_frames
from app.instruments.interface import Images, Log, Options, Scale, check_method
from drivers.frames import Frame, Source
from drivers.serial_source import SerialSource
from models.bench import reading
from models.bench.methods import ALGEBRAIC, NETWORKS
from models.bench.scan import DETECTOR, SOURCE, strength
from models.profiles.bench import BenchProfile

_FEWEST_READINGS = 24
_LARGEST_MISFIT = 0.4
_CAPTIONS = {"mua": ("Absorption μa, 1/mm", "inferno"), "musp": ("Scattering μs′, 1/mm", "viridis")}


class Bench:
    calibratable = True

    def __init__(self, source: Source, options: Options) -> None:
        self.device, self._options = source.device, options
        self._choices = choices = Choices(BenchProfile, "bench16", source, options)
        self.profile, self.calibration = choices.profile, choices.calibration
        if reference := reference_frames(options, self.device):
            self.calibration = self.procedure().evaluate([reference], lenient=True).calibration
        self.methods = choices.designs(NETWORKS, "bench16") + list(ALGEBRAIC)
        self.default_method = "facing-net" if "facing-net" in self.methods else "tikhonov"
        own = choices.own_design
        self.chosen_method = check_method(options.method or own or self.default_method, self.methods)
        self.method = choices.loader(NETWORKS, ALGEBRAIC, self.profile)
        self.method(self.default_method)  # a bad network is refused now, not at the first scan
        self.notice = self._lack(None)
        if isinstance(source, SerialSource):
            self._lack(source.request.frequency_mhz)

    def setup(self) -> dict[str, Any]:
        return self._choices.setup(self.default_method) | {
            "calibration": self.calibration and self.calibration.model_dump(mode="json")
        }

    def procedure(self) -> BenchProcedure:
        return BenchProcedure(self.device, self.profile)

    def batch_size(self, method: str) -> int:
        return 1

    def watcher(self, alarms: AlarmEngine, log: Log) -> BreastWatcher:
        return BreastWatcher(lambda frame: self.examine(frame, self.default_method), alarms, log)

    def scales(self, method: str, images: Images) -> dict[str, Scale]:
        """From zero to at least twice the background, so that noise never looks like an inclusion."""
        tops = {key: max(2.5 * np.nanmedian(images[key]), np.nanmax(images[key]), 1e-4) for key in _CAPTIONS}
        return {key: Scale(0, float(f"{1.03 * tops[key]:.2g}"), *caption) for key, caption in _CAPTIONS.items()}

    def calibrated(self, frames: list[Frame]) -> np.ndarray:
        return np.array([self._calibrate(frame)[0] for frame in frames])

    def tables(self) -> dict[str, Any]:
        return {
            "source_position": SOURCE,
            "detector_position": DETECTOR,
            "units": "readings: complex fluence, lag = +arg; mua, musp: 1/mm; position s is at "
            "rotation_deg + 22.5 s degrees, anticlockwise from +x",
        }

    def reconstruct(self, frames: list[Frame], method: str) -> Images:
        each = [self.examine(frame, method).images for frame in frames]
        return {key: np.concatenate([images[key] for images in each]) for key in each[0]}

    def examine(self, frame: Frame, method: str) -> Examination:
        ring = ring_of(frame)
        readings, doubt = self._calibrate(frame)
        index = self.profile.refractive_index
        floor = self.profile.noise_floor  # is the detectors', so it applies before the calibration too
        weights = strength(readings, floor) * (strength(frame.readings, floor) > 0)
        if np.count_nonzero(weights) < _FEWEST_READINGS:
            maps = np.where(ring.mask, np.zeros((2, 1, 1), np.float32), np.nan)
            seen = ring.mask & False
            doubt = "Too few readings have light"
        else:
            maps = self.method(method)(np.where(weights > 0, readings, 0), ring)
            seen = reading.seen(maps, ring, weights, self.profile)
            if not doubt and not reading.misfit(maps, ring, readings, weights, index) < _LARGEST_MISFIT:
                doubt = "The image does not explain the scan"
        images = {"mua": maps[:1], "musp": maps[1:], "seen": seen[None], "trusted": np.array([not doubt])}
        return Examination(frame, images, doubt, ring, readings, weights)

    def _calibrate(self, frame: Frame) -> tuple[np.ndarray, str]:
        self.notice = lack = self._lack(frame.auxiliary["frequency_mhz"])
        readings = self.calibration.apply(frame.readings) if self.calibration and not lack else frame.readings
        return readings, lack.partition(":")[0]

    def _lack(self, frequency_mhz: float | None) -> str:
        """What is wrong with the calibration for a scan at this frequency. One that the user named must fit."""
        if not self.calibration:
            return "" if self.device.calibrated else "Not calibrated: calibrate this bench, or give a --reference scan"
        if frequency_mhz is None or math.isclose(frequency_mhz, self.calibration.frequency_mhz, abs_tol=1e-3):
            return ""
        made_at = self.calibration.frequency_mhz
        lack = f"Not calibrated: the calibration is for {made_at:g} MHz, and the scan at {frequency_mhz:g} MHz"
        if self._options.calibration or self._options.reference:
            raise ValueError(lack)
        return lack
