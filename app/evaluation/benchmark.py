"""How fast each part is on this machine, on one core."""

import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np

from app.evaluation.report import Row
from app.export.arrays import write_images
from app.instruments import instrument_for
from app.instruments.interface import Options
from app.pipeline.analysis import Analysis
from app.pipeline.excerpt import Excerpt
from app.pipeline.launch import Launch
from app.pipeline.player import Player
from app.pipeline.session import Plan
from drivers.dialect import Request
from drivers.files.arrays import ArraySource
from drivers.frames import Device, Event, Frame
from drivers.recording.reader import Recording
from drivers.recording.writer import OVERVIEW, RecordingWriter
from models.belt.methods import NETWORKS
from models.belt.solver import BeltSolver
from models.bench.scan import add_noise
from models.bench.solver import FINE, optical_solver
from models.network import WEIGHTS, Network
from models.profiles import of_kind
from models.profiles.belt import BeltProfile
from simulator.belt.chest import medium
from simulator.belt.patient import BeltPatient
from simulator.belt.phantom import table_chest
from simulator.bench.samples import paper


def _row(what: str, work: Callable[[], object], repeats: int, per: int = 1) -> Row:
    """The first call loads and warms up, and is not counted."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        work()
        times.append((time.perf_counter() - started) * 1e3 / per)
    return {"what": what, "median, ms": np.median(times[1:]), "slowest, ms": max(times[1:])}


def benchmark(minutes: float, progress: Callable[[float], None]) -> dict[str, list[Row]]:
    rng = np.random.default_rng(1)
    network = Network(WEIGHTS / "belt" / "ringnet.onnx")
    patient = BeltPatient(of_kind(network.card.profile, BeltProfile), seed=1)
    readings = np.array([patient.advance(0.01) for _ in range(1000)])
    parts: dict[str, Callable[[], list[Row]]] = {
        "Belt": partial(_belt, network, readings, rng),
        "Bench": partial(_bench, rng),
        "Recordings": partial(_recordings, readings, minutes, rng),
        "Live": _live,
    }
    tables = {}
    for done, (title, part) in enumerate(parts.items()):
        progress(done / len(parts))
        tables[title] = part()
    return tables


def _belt(network: Network, readings: np.ndarray, rng: np.random.Generator) -> list[Row]:
    profile = of_kind(network.card.profile, BeltProfile)
    ringnet = NETWORKS["ringnet"](network)
    solver = BeltSolver(profile)
    uniform = np.full(profile.outline.mask().sum(), 30 - 40j, np.complex64)
    belt = instrument_for(ArraySource("belt", readings, None), Options())
    return [
        _row(
            "forward solve of a random chest",
            lambda: solver.readings(medium(table_chest(int(rng.integers(16)), rng.uniform), profile)),
            40,
        ),
        _row("forward solve with Jacobian", lambda: solver.linearise(uniform), 5),
        _row("ringnet with self-check, one frame", lambda: ringnet(readings[:1]), 300),
        _row("ringnet with self-check, a frame of 64", lambda: ringnet(readings[:64]), 20, per=64),
        *(
            _row(
                f"{name}, one frame",
                partial(belt.reconstruct, [Frame(0, readings[0])], name),
                2 if name == "lm" else 20,
            )
            for name in belt.methods[1:]
        ),
    ]


def _bench(rng: np.random.Generator) -> list[Row]:
    frames = [
        Frame(
            0,
            add_noise(each.readings(optical_solver(1.4, FINE)), rng),
            {"diameter_mm": each.ring.diameter_mm, "frequency_mhz": each.ring.frequency_mhz},
        )
        for each in (paper(rng) for _ in range(12))
    ]
    bench = instrument_for(ArraySource("bench", np.ones((1, 240)), None), Options())
    scans = cycle(frames)

    def next_scan(method: str) -> None:
        bench.reconstruct([next(scans)], method)

    return [_row(f"{name} with its checks, one scan", partial(next_scan, name), 12) for name in bench.methods]


def _recordings(readings: np.ndarray, minutes: float, rng: np.random.Generator) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "long.ring"
        seconds = max(30, round(60 * minutes))
        with closing(RecordingWriter(path, Device(kind="belt", readings=readings.shape[1]), {})) as writer:
            for second in range(seconds):
                frames = (
                    Frame(second + index / 100, readings[(100 * second + index) % len(readings)])
                    for index in range(100)
                )
                writer.write([*frames, *(Event(second + index / 5, OVERVIEW, {"value": index}) for index in range(5))])
        with closing(Player(Recording(path))) as player, Excerpt(path, Options(), end_s=30) as excerpt:
            analysis = Analysis(excerpt.instrument, {}, {})

            def seek() -> None:
                player.seek(rng.uniform(15, seconds))
                analysis.feed(player.read())

            return [
                _row(f"open {seconds / 60:g} minutes for replay", lambda: Player(Recording(path)).close(), 3),
                _row("seek in it, to the new image and waveform", seek, 10),
                _row("analyse, a frame", lambda: excerpt.analyse({}), 1, per=3000),
                _row(
                    "reconstruct to a file, a frame",
                    lambda: write_images(excerpt, path.with_suffix(".npz"), 1),
                    1,
                    per=3000,
                ),
            ]


def _live() -> list[Row]:
    """Headless and recording. The processor time includes the virtual belt's."""
    rows = list[Row]()
    for rate in 100, 500:
        with tempfile.TemporaryDirectory() as folder:
            with closing(
                Launch("sim:belt", Request(rate), plan=Plan(Path(folder) / "live.ring", seconds=6)).start()
            ) as session:
                started, used = time.monotonic(), time.process_time()
                while session.running:
                    time.sleep(0.05)
                cores = (time.process_time() - used) / (time.monotonic() - started)
            rows.append(
                {
                    "frames/s": rate,
                    "analysed": session.analysis.frames,
                    "lost or skipped": session.source.health.lost + session.reconstruction.skipped,
                    "cores": cores,
                }
            )
    return rows
