"""The capacitive belt."""

from functools import cache
from typing import Any

import numpy as np

from app.alarms.engine import AlarmEngine
from app.calibration.belt import BeltProcedure
from app.instruments.choices import Choices, reference_frames
from app.instruments.interface import Images, Log, Options, Scale, check_method
from app.lungs.imager import Observations
from app.lungs.watcher import LungWatcher
from drivers.frames import Frame, Source
from models.belt.methods import ALGEBRAIC, NETWORKS
from models.belt.networks import NOISIEST
from models.belt.pairs import clipped, usable_pairs
from models.belt.whitening import MOST_MISSING
from models.fem.electrode_model import trace
from models.profiles.belt import BeltProfile, pair_order

_LUNG_CONDUCTIVITY = 0.43  # S/m; aeration is the fall in conductivity, as a share of this


class Belt:
    calibratable = True

    def __init__(self, source: Source, options: Options) -> None:
        self.device = source.device
        self._choices = choices = Choices(BeltProfile, "belt32", source, options)
        self.profile = choices.profile
        self.outline, self.electrodes = self.profile.outline, self.profile.electrodes
        self.methods = choices.designs(NETWORKS, "belt32") + list(ALGEBRAIC)
        self.anatomical = "ringnet" in self.methods
        own = choices.own_design
        if not (self.anatomical or own or options.method in ALGEBRAIC):
            raise ValueError(
                f"no shipped network fits profile {self.profile.name}: give your own with --network, "
                "or do without air and fluid findings with --method lbp"
            )
        self.default_method = "ringnet" if self.anatomical else "lbp"
        self.chosen_method = check_method(options.method or own or self.default_method, self.methods)
        self.floor = 0.025 if self.anatomical else 0.004
        self.calibration = choices.calibration
        self._uncalibrated = not (self.device.calibrated or choices.calibration)
        self.notice = "" if self.anatomical else "No network for this belt: air and fluid are not looked for"
        if self._uncalibrated:
            self.notice = "This belt is not calibrated: calibrate it before use"
        self.method = choices.loader(NETWORKS, ALGEBRAIC, self.profile)
        self._reference_image = cache(self._image_reference)
        self._reference = reference_frames(options, self.device)
        self.method(self.default_method)  # a bad network is refused now, not at the first frame

    def setup(self) -> dict[str, Any]:
        return self._choices.setup(self.default_method)

    def scales(self, method: str, images: Images) -> dict[str, Scale]:
        low, high = self.method(method).scale
        return {"conductivity": Scale(low, high, "Conductivity, S/m", "tissue" if high > 1 else "viridis")}

    def procedure(self) -> BeltProcedure:
        return BeltProcedure(self.device, self.profile)

    def calibrated(self, frames: list[Frame]) -> np.ndarray:
        readings = np.array([frame.readings for frame in frames])
        return self.calibration.apply(readings) if self.calibration else readings

    def reconstruct(self, frames: list[Frame], method: str) -> Images:
        images = self._as_images(self._solve(frames, method)[1])
        if self._reference:
            images["change"] = images["conductivity"] - self._reference_image(method)
        return images

    def batch_size(self, method: str) -> int:
        return 1 if method == "lm" else 64

    def tables(self) -> dict[str, Any]:
        positions = trace(self.outline, self.electrodes.turns())[0]
        pairs = self.profile.from_whole(np.array(pair_order(self.electrodes.count)))
        return {
            "electrode_xy_mm": np.c_[positions.real, positions.imag],
            "driven_electrode": pairs[0],
            "sensing_electrode": pairs[1],
            "pixel_mm": self.outline.pixel_mm,
            "profile": self.profile.model_dump_json(),
            "units": "readings: complex two-electrode mutual capacitance in pF, not voltages; conductivity: S/m; "
            "permittivity: relative; electrodes count from 0; x is to the patient's left and y ventral",
        }

    def watcher(self, alarms: AlarmEngine, log: Log) -> LungWatcher:
        return LungWatcher(self, alarms, log)

    def observe(self, frames: list[Frame]) -> Observations:
        readings, result = self._solve(frames, self.default_method)
        aeration = result["conductivity"] / -_LUNG_CONDUCTIVITY
        if self.anatomical:
            usable, contact = result["explained"], result["contact"]
            doubt = (
                "The signal is too noisy or faulty"
                if result["noise"][-1] >= NOISIEST
                else "The readings do not fit a chest: check the belt"
            )
        else:
            _, missing, contact = usable_pairs(readings, self.electrodes.count)
            usable = (missing.mean(axis=1) <= MOST_MISSING) & (not self._uncalibrated)
            doubt = "Too many readings are missing"
        return Observations(
            aeration=aeration,
            lung=result.get("lung"),
            findings=result.get("findings"),
            areas=result.get("areas"),
            contact=contact,
            usable=usable,
            doubt="The belt is not calibrated" if self._uncalibrated else doubt,
            newest=self._as_images({key: values[-1:] for key, values in result.items()}),
        )

    def _image_reference(self, method: str) -> np.ndarray:
        return self.outline.to_images(self._solve(self._reference, method)[1]["conductivity"].mean(axis=0))

    def _solve(self, frames: list[Frame], method: str) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        readings = self.profile.to_whole(self.calibrated(frames))
        result = self.method(method)(readings)
        if "trusted" in result and (self._uncalibrated or self.calibration):  # a calibration hides clipping
            sound = ~clipped(np.array([frame.readings for frame in frames])) & (not self._uncalibrated)
            result |= {key: result[key] & sound for key in ("explained", "trusted")}
        return readings, result

    def _as_images(self, result: dict[str, np.ndarray]) -> Images:
        images = {key: self.outline.to_images(result[key]) for key in ("conductivity", "permittivity") if key in result}
        return images | {key: result[key] for key in ("findings", "trusted") if key in result}
