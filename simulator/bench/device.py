"""The virtual ring scanner."""

import math
from dataclasses import replace
from itertools import batched
from pathlib import Path

import numpy as np

from drivers.frames import Device
from drivers.wire.packets import FLOAT, POSITION_HEAD, BenchState, Packet, Type
from models.bench.phantom import Inclusion, Phantom
from models.bench.scan import DETECTOR, POSITIONS, SOURCE, Ring, add_noise
from models.bench.solver import FINE, optical_solver
from models.profiles.bench import BenchProfile
from simulator.bench.samples import paper
from simulator.firmware import Firmware, find_scenario

_HOMING_S, _STEP_S, _STATUS_S = 0.4, 0.12, 0.1
_HIGHEST_MHZ = 100
_DEAD_FIBRE, _STALLS_AT = 5, 9


def paper_phantoms() -> dict[str, Phantom]:
    phantoms = {}
    for line in Path(__file__).with_name("paper_phantoms.txt").read_text("utf-8").splitlines()[2:]:
        name, *numbers = line.split()
        diameter, frequency, mua, musp, *rest = map(float, numbers)
        inclusions = (
            Inclusion(offset * np.exp(1j * math.radians(angle)), radius, (absorbing, scattering))
            for radius, offset, angle, absorbing, scattering in batched(rest, 5, strict=True)
        )
        phantoms[name] = Phantom(Ring(diameter, frequency), mua, musp, tuple(inclusions))
    return phantoms


class VirtualBench(Firmware):
    def __init__(self, profile: BenchProfile, scenario: str = "", seed: int = 0, calibrated: bool = False) -> None:
        super().__init__()
        self._profile = profile
        self._rng = np.random.default_rng([seed, 0xBE7C])
        self._phantoms = paper_phantoms()
        self._phantoms |= {
            "homogeneous": Phantom(Ring(50, 0), 0.0079, 0.6),
            "random": paper(self._rng),
            "oval": Phantom(Ring(80, 0, 60), 0.007, 0.8, (Inclusion(18 + 8j, 7, (3, 2)),)),
            "dead_fibre": self._phantoms["B2"],
            "stalled_motor": self._phantoms["B2"],
        }
        self.device = Device(
            kind="bench",
            readings=profile.reading_count,
            name="Virtual bench",
            serial=f"SIM-BENCH-{seed}" + ("-RAW" if not calibrated else ""),
            profile=profile.name,
            calibrated=calibrated,
            simulated=True,
            scenario=find_scenario(scenario or "B2", self._phantoms),
            scenarios=tuple(self._phantoms),
        )
        levels, delays_ns = self._rng.normal([[0.0], [1.5]], [[0.25], [0.4]], (2, 2, POSITIONS)).swapaxes(0, 1)
        self._log_gain = (not calibrated) * (
            3 + levels[0, SOURCE] + levels[1, DETECTOR] + self._rng.normal(0, 0.01, len(SOURCE))
        )
        self._delay_ns = (not calibrated) * (delays_ns[0, SOURCE] + delays_ns[1, DETECTOR])
        self._frequency_mhz, self._continuous, self._homed = 20.0, False, False
        self._state, self._position, self._scan, self._then_scan = BenchState.IDLE, 0, 0, False
        self._arrives = math.inf
        self._status_due = 0.0
        self._readings = np.zeros(0)

    def play(self, scenario: str) -> None:
        if scenario == "random":
            self._phantoms["random"] = paper(self._rng)
        if self._state in (BenchState.SCANNING, BenchState.STALLED):  # another phantom, so another scan
            self._state = BenchState.SCANNING
            self._position = 0
            self._arrives = min(self._arrives, self._status_due)

    def obey(self, packet: Packet, now: float) -> None:
        match packet.type:
            case Type.STOP:
                self._state, self._arrives, self._then_scan = BenchState.IDLE, math.inf, False
            case Type.FREQUENCY if self._state == BenchState.IDLE:
                (frequency,) = FLOAT.unpack(packet.payload)
                if not 0 <= frequency <= _HIGHEST_MHZ:
                    raise ValueError(f"the frequency must be 0 to {_HIGHEST_MHZ} MHz")
                self._frequency_mhz = frequency
            case Type.HOME:
                self._state = BenchState.HOMING
                self._position = 0
                self._arrives = now + _HOMING_S
                self._homed = True
            case Type.SCAN if self._homed:
                self._continuous, self._then_scan = packet.payload == b"\1", True
                if self._state != BenchState.HOMING:
                    self._state = BenchState.SCANNING
                    self._position = 0
                    self._arrives = now + _STEP_S
            case _:
                raise ValueError("unknown command, or not allowed now")

    def next_due(self) -> float:
        return min(self._arrives, self._status_due)

    def poll(self, now: float) -> list[bytes]:
        packets = self._arrive(now) if now >= self._arrives else []
        if now >= self._status_due:
            self._status_due = now + _STATUS_S
            packets.append(Packet(Type.STATUS, bytes([self._state, self._position])))
        return [packet.encode() for packet in packets]

    def _arrive(self, now: float) -> list[Packet]:
        self._arrives = now + _STEP_S
        if self._state == BenchState.HOMING:
            self._rest_or_scan(self._then_scan)
            return []
        if self.device.scenario == "stalled_motor" and self._position == _STALLS_AT:
            self._state, self._arrives = BenchState.STALLED, math.inf
            return []
        phantom = self._phantoms[self.device.scenario]
        if self._position == 0:
            self._scan, self._readings = self._scan + 1, self._measure(phantom)
        size = 2 * phantom.ring.radii
        head = POSITION_HEAD.pack(
            self._scan, round(now * 1e6) % 2**32, self._frequency_mhz, size.real, size.imag, self._position
        )
        packet = Packet(Type.POSITION, head + self._readings[self._position].tobytes())
        self._position = (self._position + 1) % POSITIONS
        if self._position == 0:
            self._rest_or_scan(self._continuous)
        return [packet]

    def _rest_or_scan(self, scan: bool) -> None:
        self._state, self._arrives = (BenchState.SCANNING, self._arrives) if scan else (BenchState.IDLE, math.inf)

    def _measure(self, phantom: Phantom) -> np.ndarray:
        tuned = replace(phantom, ring=replace(phantom.ring, frequency_mhz=self._frequency_mhz))
        light = tuned.readings(optical_solver(self._profile.refractive_index, FINE))
        light *= np.exp(self._log_gain + 2e-3j * np.pi * self._frequency_mhz * self._delay_ns)
        if self.device.scenario == "dead_fibre":
            light[(SOURCE == _DEAD_FIBRE) | (DETECTOR == _DEAD_FIBRE)] = 0
        return add_noise(light, self._rng, floor=self._profile.noise_floor).astype("<c8").reshape(POSITIONS, -1)
