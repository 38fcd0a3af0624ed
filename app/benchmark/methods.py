"""The solvers and every method, on one core."""

from functools import partial
from itertools import cycle

import numpy as np

from app.benchmark.stock import Stock
from app.benchmark.timing import timed
from app.instruments import instrument_for
from app.instruments.interface import Instrument, Options
from app.tables import Row
from drivers.files.arrays import ArraySource
from drivers.frames import Frame
from drivers.wiring import Wiring
from models.belt.solver import BeltSolver
from models.bench.scan import add_noise
from models.bench.solver import FINE, optical_solver
from models.galvanic.solver import GalvanicSolver
from models.profiles import load_profile, of_kind
from models.profiles.galvanic import GalvanicProfile
from simulator.belt.chest import medium
from simulator.belt.phantom import table_chest
from simulator.bench.samples import paper
from simulator.galvanic.tank import Tank


def measure(stock: Stock) -> dict[str, list[Row]]:
    rng = np.random.default_rng(1)
    return {"Belt": _belt(stock, rng), "Bench": _bench(rng), "Galvanic tank, 2,356 readings": _tank(rng)}


def _belt(stock: Stock, rng: np.random.Generator) -> list[Row]:
    solver, frames = BeltSolver(stock.profile), [Frame(0, each) for each in stock.readings[:64]]
    belt = instrument_for(ArraySource("belt", stock.readings, None), Options())

    def solve() -> None:
        solver.readings(medium(table_chest(int(rng.integers(16)), rng.uniform), stock.profile))

    batch = timed("ringnet, a frame of 64", partial(belt.reconstruct, frames, "ringnet"), 20, per=64)
    return [timed("forward solve of a random chest", solve, 40), *_each_method(belt, frames, 50), batch]


def _bench(rng: np.random.Generator) -> list[Row]:
    frames = [
        Frame(
            0,
            add_noise(each.readings(optical_solver(1.4, FINE)), rng),
            {"diameter_mm": each.ring.diameter_mm, "frequency_mhz": each.ring.frequency_mhz},
        )
        for each in (paper(rng) for _ in range(12))
    ]
    return _each_method(instrument_for(ArraySource("bench", np.ones((1, 240)), None), Options()), frames, 12)


def _tank(rng: np.random.Generator) -> list[Row]:
    profile = of_kind(load_profile("ktc2023"), GalvanicProfile)
    solver, (drive, sense) = GalvanicSolver(profile), profile.matrices()
    bodies = [lambda disc: np.ones(disc.shape), *(Tank(rng).conductivity for _ in range(5))]
    readings = np.array([np.vecdot(sense @ solver.resistance(body), drive) for body in bodies])
    source = ArraySource("galvanic", readings, None, wiring=Wiring.of(drive, sense))
    return _each_method(instrument_for(source, Options("ktc2023")), [Frame(0, each) for each in readings], 30)


def _each_method(instrument: Instrument, frames: list[Frame], repeats: int) -> list[Row]:
    upcoming = cycle(frames)

    def reconstruct(method: str) -> None:
        instrument.reconstruct([next(upcoming)], method)

    return [
        timed(f"{method} with its checks, one frame", partial(reconstruct, method), 2 if method == "lm" else repeats)
        for method in instrument.methods
    ]
