"""The inputs that the benchmark's parts share, made when first needed."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from drivers.frames import Device, Event, Frame
from drivers.recording.writer import OVERVIEW, RecordingWriter
from models.profiles import load_profile, of_kind
from models.profiles.belt import BeltProfile
from simulator.belt.patient import BeltPatient

COMMAND = sys.executable, "-m", "app"
RATE = 100


@dataclass
class Stock:
    folder: Path
    minutes: float  # of the long recording
    hours: float  # over which memory is followed

    @cached_property
    def profile(self) -> BeltProfile:
        return of_kind(load_profile("belt32"), BeltProfile)

    @cached_property
    def readings(self) -> np.ndarray:
        """Half a minute of a healthy patient."""
        patient = BeltPatient(self.profile, seed=1)
        return np.array([patient.advance(1 / RATE) for _ in range(30 * RATE)])

    @cached_property
    def recording(self) -> Path:
        path, readings = self.folder / "long.ring", self.readings
        with closing(RecordingWriter(path, Device(kind="belt", readings=readings.shape[1]), {})) as writer:
            for second in range(round(60 * self.minutes)):
                numbers = range(RATE * second, RATE * (second + 1))
                writer.write(
                    [Frame(number / RATE, readings[number % len(readings)]) for number in numbers]
                    + [Event(number / RATE, OVERVIEW, {"value": number % 400}) for number in numbers[::20]]
                )
        return path

    @contextmanager
    def belt(self) -> Iterator[str]:
        """The URL of a virtual belt in another process, so that its work is not counted as the monitor's."""
        with subprocess.Popen(
            [*COMMAND, "simulate", "belt", "--listen", "0"], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                yield server.stdout.readline().split()[-1]
            finally:
                server.terminate()
