"""The belt's calibration: an empty and a filled sensor give each channel's gain and stray capacitance."""

from datetime import datetime

import numpy as np

from app.calibration.file import Calibration, as_pairs
from app.calibration.procedure import Check, Outcome, Step, reciprocity_error
from drivers.frames import Device, Frame
from models.belt.solver import BeltSolver
from models.belt.tissues import FLUID
from models.fem.electrode_model import ACCURATE
from models.profiles.belt import BeltProfile, pair_order


class BeltProcedure:
    def __init__(self, device: Device, profile: BeltProfile) -> None:
        self._device, self._profile = device, profile
        self.known: dict[str, float | None] = {"permittivity": FLUID.real, "conductivity": -FLUID.imag}
        self.captions = {"permittivity": "relative permittivity", "conductivity": "conductivity, S/m"}
        self.fewest_frames = 10
        self.steps = [
            Step("Fit the belt round its empty former, and keep hands away.", "empty", 200, 20),
            Step("Fill the former with the reference liquid.", "filled", 200, 20),
        ]

    @np.errstate(all="ignore")  # a dead channel's NaN fails its checks
    def evaluate(self, gathered: list[list[Frame]]) -> Outcome:
        profile, solver = self._profile, BeltSolver(self._profile, ACCURATE)
        known = {name: value or 0 for name, value in self.known.items()}
        if known["permittivity"] < 5 or known["conductivity"] < 0:
            raise ValueError("the reference liquid needs a permittivity of at least 5, and no negative conductivity")
        liquid = complex(known["permittivity"], -known["conductivity"] * profile.loss_per_siemens)
        low, high = (
            profile.from_whole(solver.readings(lambda points, value=value: np.full_like(points, value)))  # type: ignore[misc]
            for value in (1, liquid)
        )
        empty, filled = (np.array([frame.readings for frame in frames], complex) for frames in gathered)
        span = filled.mean(axis=0) - empty.mean(axis=0)
        gain = span / (high - low)
        stray = empty.mean(axis=0) - gain * low
        first, second = np.array_split(filled, 2)
        noise = np.abs(np.diff(filled, axis=0)).mean(axis=0) / 1.25  # unlike a spread, this is blind to drift
        relative = gain / np.nanmedian(np.abs(gain))
        channels = tuple(profile.from_whole(np.array(pair_order(profile.electrodes.count))))
        checks = [
            Check("Gain, relative", np.abs(relative), 0.3, 3),
            Check("Stray capacitance, pF", np.abs(stray / gain), 0, 2),
            Check("SNR, dB", np.minimum(100, 20 * np.log10(np.abs(span) / noise)), 20, 100),
            Check("Drift, %", 100 * np.abs((second.mean(axis=0) - first.mean(axis=0)) / span), 0, 3),
        ]
        if profile.readings.pairs == "both":
            checks.append(Check("Reciprocity error, %", reciprocity_error(gain, channels), 0, 15))
        calibration = Calibration(
            created=datetime.now().astimezone(),
            serial=self._device.serial,
            profile=profile,
            frequency_mhz=profile.frequency_mhz,
            reference=known,
            gain=as_pairs(gain),
            offset=as_pairs(stray),
            passed=np.all([check.passed for check in checks], axis=0).tolist(),
        )
        return Outcome(calibration, checks, channels)
