"""The virtual belt."""

import math

import numpy as np

from drivers.frames import Auxiliary, Device
from drivers.wire.belt import frame_packet
from drivers.wire.packets import FLOAT, Packet, Type
from models.noise import draw_gains
from models.profiles.belt import BeltProfile, pair_order
from simulator.belt.patient import BeltPatient
from simulator.belt.scenarios import SCENARIOS
from simulator.belt.script import Script
from simulator.firmware import Firmware, find_scenario


class VirtualBelt(Firmware):
    def __init__(
        self, profile: BeltProfile, scenario: str = "", seed: int = 0, snr_db: float = 50, calibrated: bool = True
    ) -> None:
        super().__init__()
        scenario = find_scenario(scenario or "healthy", SCENARIOS)
        self.device = Device(
            kind="belt",
            readings=profile.reading_count,
            name="Virtual belt",
            serial=f"SIM-BELT-{seed}" + ("-RAW" if not calibrated else ""),
            profile=profile.name,
            max_rate=2000,
            calibrated=calibrated,
            simulated=True,
            auxiliary=(Auxiliary(name="airway_pressure", unit="cmH2O"),),
            scenario=scenario,
            scenarios=tuple(SCENARIOS),
        )
        self._profile, self._script = profile, Script(BeltPatient(profile, seed, snr_db), SCENARIOS[scenario])
        self._gain, self._stray = _raw_electronics(profile.electrodes.count, seed)
        self._period_s, self._due, self._sequence = math.inf, math.inf, 0

    def play(self, scenario: str) -> None:
        self._script.play(SCENARIOS[scenario])

    def obey(self, packet: Packet, now: float) -> None:
        if packet.type == Type.START:
            (rate,) = FLOAT.unpack(packet.payload)
            if not 0 < rate <= self.device.max_rate:
                raise ValueError(f"the rate must be above 0 and at most {self.device.max_rate:g}")
            self._period_s, self._due = 1 / rate, now
        elif packet.type == Type.STOP:
            self._due = math.inf
        else:
            raise ValueError("unknown command")

    def next_due(self) -> float:
        return self._due

    def poll(self, now: float) -> list[bytes]:
        script, packets = self._script, list[bytes]()
        while self._due <= now and len(packets) < 50:
            time_us = round(script.clock_s * 1e6)
            if (readings := script.advance(self._period_s)) is not None:
                sent = self._profile.from_whole(
                    readings if self.device.calibrated else self._gain * readings + self._stray
                )
                packets.append(frame_packet(self._sequence, time_us, sent, [script.patient.vitals.pressure]).encode())
                self._sequence += 1
            self._due += self._period_s
        return packets


def _raw_electronics(electrodes: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Each channel's gain, and its stray capacitance in pF, which is larger between neighbours."""
    rng = np.random.default_rng([seed, 0xCA1])
    driven, sensing = pair_order(electrodes)
    drive, sense = draw_gains((2, electrodes), rng, spread=15)
    apart = np.minimum((driven - sensing) % electrodes, (sensing - driven) % electrodes)
    return drive[driven] * sense[sensing] * draw_gains(apart.shape, rng), rng.uniform(0.02, 0.3, apart.shape) / apart
