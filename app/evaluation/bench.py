"""The scores of Sensors 22(23), 9096, for every method of the bench."""

import time

import numpy as np
from matplotlib.figure import Figure

from app.evaluation.report import Report, Trial
from app.evaluation.subjects import load_methods
from app.tables import Row
from models.bench.methods import ALGEBRAIC, NETWORKS
from models.bench.phantom import Inclusion, Phantom
from models.bench.reading import circular_profile
from models.bench.scan import Ring, add_noise
from models.bench.scores import SCORES, score
from models.bench.solver import ACCURATE, optical_solver
from models.profiles import of_kind
from models.profiles.bench import BenchProfile
from simulator.bench.device import paper_phantoms
from simulator.bench.samples import paper

_NAMES = ("μa", "μs′")


def evaluate(trial: Trial) -> Report:
    profile, methods, training = load_methods(trial, "bench16", NETWORKS, ALGEBRAIC)
    cases = _stored_cases(trial) if trial.data else _simulated_cases(trial, of_kind(profile, BenchProfile))
    images: dict[tuple[str, str], np.ndarray] = {}
    scores, seconds = {}, dict.fromkeys(methods, 0.0)
    for name, method in methods.items():
        for case, (phantom, readings) in cases.items():
            trial.progress(0.5 + 0.5 * len(images) / len(methods) / len(cases))
            started = time.process_time()
            images[name, case] = method(readings, phantom.ring)
            seconds[name] += (time.process_time() - started) / len(cases)
            scores[name, case] = score(images[name, case], phantom)

    rows = list[Row]()
    for name in methods:
        for group in dict.fromkeys(case.rstrip("0123456789") for case in cases):
            csd = np.array([scores[name, case][:, -1] for case in cases if case.rstrip("0123456789") == group])
            row: Row = {"method": name, "cases": group, "count": len(csd)}
            for title, values in zip(_NAMES, csd.T, strict=True):
                row |= {f"mean CSD {title}": np.nanmean(values), f"CSD ≥ 0.3 {title}": int((values >= 0.3).sum())}
            rows.append(row | {"s a scan": seconds[name]})
    report = Report("The bench's methods")
    report.text("All cases are simulated, with 1% and 1° of noise and a floor at a millionth of the brightest reading.")
    report.table("Contrast-size detail", rows)
    if training:
        report.table("Training", training)
    for case in list(cases)[:: max(1, len(cases) // 10)]:
        report.figure(f"Case {case}", _figure(cases[case][0], {name: images[name, case] for name in methods}))
    report.table(
        "Every score",
        [
            {"method": name, "case": case, "of": title, **dict(zip(SCORES, values, strict=True))}
            for (name, case), table in scores.items()
            for title, values in zip(_NAMES, table, strict=True)
        ],
        printed=False,
    )
    return report


def _simulated_cases(trial: Trial, profile: BenchProfile) -> dict[str, tuple[Phantom, np.ndarray]]:
    rng = np.random.default_rng([trial.seed, 0x7E57])
    cases = dict[str, tuple[Phantom, np.ndarray]]()
    phantoms = paper_phantoms() | {f"random{index}": paper(rng) for index in range(trial.count or 40)}
    for name, phantom in phantoms.items():
        trial.progress(0.5 * len(cases) / len(phantoms))
        cases[name] = (
            phantom,
            add_noise(
                phantom.readings(optical_solver(profile.refractive_index, ACCURATE)), rng, floor=profile.noise_floor
            ),
        )
    return cases


def _stored_cases(trial: Trial) -> dict[str, tuple[Phantom, np.ndarray]]:
    """Scans with their truth. One that is a phantom of the paper takes its name."""
    keys = "readings", "diameter_mm", "frequency_mhz", "background", "inclusions"
    with np.load(str(trial.data)) as data:
        if not set(keys) <= set(data):
            raise ValueError(f"{trial.data} needs the keys {', '.join(keys)}")
        rows = list(zip(*(data[key] for key in keys), strict=True))
    cases, known = {}, paper_phantoms()
    for index, (readings, diameter, frequency, background, inclusions) in enumerate(rows):
        found = tuple(
            Inclusion(complex(x, y), radius, (a, s)) for x, y, radius, a, s in inclusions.tolist() if radius > 0
        )
        phantom = Phantom(Ring(float(diameter), float(frequency)), background[0], background[1], found)
        alike = (
            name
            for name, each in known.items()
            if name not in cases and each.ring == phantom.ring and np.allclose((each.mua, each.musp), background)
        )
        cases[next(alike, f"random{index}")] = phantom, readings
    return cases


def _figure(phantom: Phantom, images: dict[str, np.ndarray]) -> Figure:
    images = {"truth": phantom.images()} | images
    figure = Figure((2 * len(images) + 4.5, 4.2), layout="constrained")
    radius = abs(phantom.inclusions[0].centre) if phantom.inclusions else phantom.ring.radii.real / 2
    grid = figure.subplots(2, len(images) + 1, width_ratios=[1] * len(images) + [2.2])
    for which, (*pictures, graph) in enumerate(grid):
        for axes, (name, maps) in zip(pictures, images.items(), strict=True):
            axes.imshow(maps[which], vmin=0, vmax=1.2 * np.nanmax(images["truth"][which]))
            axes.set_title(f"{name} {_NAMES[which]}")
            axes.set_axis_off()
            graph.plot(np.linspace(0, 360, 181), circular_profile(maps, phantom.ring, radius)[which], label=name)
        graph.set(xlabel=f"Degrees, at a radius of {radius:.0f} mm", ylabel="1/mm")
    graph.legend(fontsize=7)
    return figure
