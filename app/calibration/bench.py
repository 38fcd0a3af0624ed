"""The bench's calibration: scans of a homogeneous phantom give each channel's gain and delay."""

from datetime import datetime

import numpy as np

from app.calibration.file import Calibration, as_pairs
from app.calibration.procedure import Check, Outcome, Step, reciprocity_error
from drivers.frames import Device, Frame
from models.bench.homogeneous import fit_uniform
from models.bench.scan import DETECTOR, SOURCE, Ring, log_ratio, strength
from models.bench.solver import FINE, optical_solver
from models.profiles.bench import BenchProfile


def ring_of(frame: Frame) -> Ring:
    values = frame.auxiliary
    return Ring(values["diameter_mm"], values["frequency_mhz"], values.get("height_mm"), values.get("rotation_deg", 0))


class BenchProcedure:
    def __init__(self, device: Device, profile: BenchProfile) -> None:
        self._device, self._profile = device, profile
        self.known: dict[str, float | None] = {"mua": None, "musp": None}
        self.captions = {"mua": "μa, 1/mm", "musp": "μs′, 1/mm"}
        self.fewest_frames = 1
        self.steps = [Step("Put the homogeneous phantom in the ring, and shut out the light.", "homogeneous", 5, 0)]

    @np.errstate(all="ignore")  # a dead channel's NaN fails its checks
    def evaluate(self, gathered: list[list[Frame]], lenient: bool = False) -> Outcome:
        """A `lenient` one, for a reference that the user vouches for, keeps every channel that had light."""
        ring, *others = {ring_of(frame) for frame in gathered[0]}
        if others:
            raise ValueError("the reference's scans differ in diameter or frequency")
        scans = np.array([frame.readings for frame in gathered[0]], complex)
        mean, index = scans.mean(axis=0), self._profile.refractive_index
        weights = strength(mean, self._profile.noise_floor)
        if np.count_nonzero(weights) < 32:
            raise ValueError("the reference has almost no readings above the noise floor")
        mua, musp = self.known["mua"], self.known["musp"]
        if (mua is None) != (musp is None):
            raise ValueError("give both of the phantom's coefficients, or neither")
        if not (mua and musp):
            fit = fit_uniform(index, ring, mean, weights, free_gain=True, resolution=FINE, steps=12)
            mua, musp = fit.mua, fit.musp
        gain = mean / optical_solver(index, FINE).readings(ring, mua, musp, musp)

        lit = weights > 0
        relative = gain / np.median(np.abs(gain[lit])) / np.exp(1j * np.angle(np.sum(gain[lit] / np.abs(gain[lit]))))
        checks = [
            Check("Gain, relative", np.where(lit, np.abs(relative), 0), 0.15, 6),
            Check("Delay, ns, relative", np.angle(relative) / (2e-3 * np.pi * ring.frequency_mhz or np.inf), -5, 5),
            Check("Reciprocity error, %", reciprocity_error(relative, (SOURCE, DETECTOR)), 0, 25),
        ]
        if len(scans) >= 3:
            checks.insert(2, Check("Noise, %", 100 * np.sqrt(np.var(log_ratio(scans, mean), axis=0, ddof=1)), 0, 10))
        calibration = Calibration(
            created=datetime.now().astimezone(),
            serial=self._device.serial,
            profile=self._profile,
            frequency_mhz=ring.frequency_mhz,
            reference={"mua": mua, "musp": musp, "diameter_mm": ring.diameter_mm},
            gain=as_pairs(gain),
            offset=as_pairs(np.zeros(len(gain))),
            passed=(lit if lenient else np.all([check.passed for check in checks], axis=0)).tolist(),
        )
        return Outcome(calibration, checks, (SOURCE, DETECTOR), f"Phantom: μa {mua:.4f}/mm, μs′ {musp:.3f}/mm.")
