import json
import subprocess
import sys
import time
from contextlib import closing

import numpy as np

from app.alarms.limits import Limits
from app.instruments import instrument_for
from app.instruments.interface import Options
from app.pipeline.analysis import Analysis
from drivers.files.arrays import ArraySource
from drivers.frames import Auxiliary, Device, Event, Frame
from drivers.recording.writer import RecordingWriter
from models.profiles import load_profile
from simulator.belt.patient import BeltPatient
from simulator.belt.scenarios import SCENARIOS

COMMAND = [sys.executable, "-m", "app"]
RATE_PER_MIN = BeltPatient(load_profile("belt32"), seed=2).vitals.rate_per_min
NOTE = "=HYPERLINK(1) <b>Ada</b> {x} $^$"


def ringscope(*arguments):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(*arguments):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=60)
    assert done.returncode != 0
    assert len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr


def analyse(path, *arguments):
    return json.loads(ringscope("analyse", path, "--json", *arguments))


def wait_for(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def belt():
    return instrument_for(ArraySource("belt", np.ones((1, 992)), None), Options())


def patient_frames(*script, rate=20, seed=0, snr_db=40, variety=0.5):
    """Frames of a virtual patient who plays each (scenario, seconds) in turn."""
    patient, frames = BeltPatient(load_profile("belt32"), seed, snr_db, variety), []
    for scenario, seconds in script:
        patient.play(SCENARIOS.get(scenario, scenario))
        for _ in range(round(seconds * rate)):
            readings = patient.advance(1 / rate)
            frames.append(
                Frame(len(frames) / rate, readings, {"airway_pressure": patient.vitals.pressure}, len(frames))
            )
    return frames


def monitored(items, **limits):
    analysis = Analysis(belt(), {}, limits)
    analysis.feed(items)
    return analysis


def breathing(path, *script):
    frames, log = patient_frames(*script, seed=2), []
    Analysis(belt(), {}, {}, log.append).feed(frames)
    device = Device(kind="belt", readings=992, simulated=True, auxiliary=(Auxiliary(name="airway_pressure"),))
    items = [*frames, *log, Event(3, "mark", {"text": ""}), Event(3.5, "note", {"text": NOTE})]
    with closing(RecordingWriter(path, device, belt().setup() | {"limits": Limits().model_dump()})) as writer:
        writer.write(sorted(items, key=lambda item: item.time_s))
    return path


def read_all(source):
    return [item for items in iter(source.read, None) for item in items]


def frames_in(items):
    return [item for item in items if isinstance(item, Frame)]
