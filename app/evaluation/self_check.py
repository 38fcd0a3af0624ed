"""Ringnet away from home: varied chests, faults, bodies that are no chest, and the smallest lesions."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from app.evaluation.belt import finding_scores
from app.evaluation.report import Report, Trial
from app.evaluation.subjects import load_methods
from app.tables import Row
from models.belt.methods import NETWORKS
from models.belt.tissues import AIR, FLUID, findings_of
from models.noise import add_hardware_flaws, add_noise, draw_gains
from models.profiles import of_kind
from models.profiles.belt import BeltProfile, as_matrix, pair_order
from simulator.belt.anatomy import lesion_areas, varied_chest, with_foreign_object, without_lungs
from simulator.belt.chest import Body, Tank, medium
from simulator.belt.phantom import random_ellipses
from simulator.belt.samples import solver_for
from simulator.belt.wear import draw_wear

_AREA_EDGES_CM2 = [0, 1, 2, 4, 6, 9, 14, 40]


def evaluate(trial: Trial) -> Report:
    loaded, methods, _ = load_methods(replace(trial, methods=["ringnet"]), "belt32", NETWORKS, {})
    profile = of_kind(loaded, BeltProfile)
    network = methods["ringnet"]
    rng = np.random.default_rng([trial.seed, 0x5E1F])
    count = trial.count or 96
    electrodes = profile.electrodes.count
    solved = 0
    driven, sensing = pair_order(electrodes)

    def measure(bodies: list[Body]) -> np.ndarray:
        nonlocal solved
        frames = []
        for body in bodies:
            trial.progress((solved := solved + 1) / (4.5 * count))
            wear = draw_wear(rng, electrodes)
            gains = draw_gains((2, electrodes), rng)
            readings = solver_for(profile, accurate=True).readings(medium(body, profile), wear.placement, wear.gaps_mm)
            frames.append(readings * gains[0, driven] * gains[1, sensing])
        return np.array(frames)

    def judged(readings: np.ndarray, snr_db: float = 40) -> dict[str, np.ndarray]:
        return network(add_noise(readings, snr_db, rng))

    labels = np.arange(count) % 16
    chests = [varied_chest(label, rng, 1) for label in labels.tolist()]
    varied, few = measure([*chests]), max(2, count // 6)

    def rewired(order: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return as_matrix(varied, electrodes)[:, order(driven) % electrodes, order(sensing) % electrodes]

    def dead(*which: int) -> np.ndarray:
        return varied * ~(np.isin(driven, which) | np.isin(sensing, which))

    results = {
        "varied chests": judged(varied),
        "at 30 dB": judged(varied, 30),
        "at 20 dB": judged(varied, 20),
        "a real tank's flaws": judged(add_hardware_flaws(varied, driven, sensing, rng)),
        "one electrode dead": judged(dead(5)),
        "two electrodes dead": judged(dead(5, electrodes - 3)),
    }
    report = Report("Ringnet's findings and self-check")
    report.text("All simulated on the accurate mesh, on worn belts, at 40 dB unless stated.")
    report.table(
        "Chests, in % of frames", [{"case": name, **finding_scores(result, labels)} for name, result in results.items()]
    )

    lungless = [without_lungs(chest) for chest in chests[:few]]
    strange = {
        ("random ellipses", "no"): judged(measure([random_ellipses(rng) for _ in range(count - 3 * few)])),
        ("a tank of uniform fluid, or of air", "no"): judged(
            measure([Tank(FLUID * scale if scale > 0.1 else AIR) for scale in np.linspace(0.05, 1.3, few)])
        ),
        ("a chest with no lungs", "yes"): judged(measure([*lungless])),
        ("two leads swapped", "no"): judged(rewired(lambda each: np.where(each == 2, 6, np.where(each == 6, 2, each)))),
        ("amplifiers saturated", "no"): judged(
            varied / np.maximum(1, np.abs(varied) / np.quantile(np.abs(varied), 0.85))
        ),
        ("channel gains 20% apart", "no"): judged(varied * rng.lognormal(0, 0.2, varied.shape[1])),
        ("six electrodes dead", "no"): judged(dead(*range(6))),
        ("noise at 5 dB", "no"): judged(varied, 5),
        ("a metal object", "yes"): judged(measure([with_foreign_object(chest, rng) for chest in chests[:few]])),
        ("the belt a quarter turn round", "yes"): judged(rewired(lambda each: each + electrodes // 4)),
    }
    rows: list[Row] = [
        {
            "case": name,
            "kind in training": seen,
            "frames": len(each["trusted"]),
            "trusted": 100 * each["trusted"].mean(),
        }
        for (name, seen), each in strange.items()
    ]
    report.table("What should not be trusted, in % of frames", rows)
    report.table(
        "Calibration of the probabilities",
        _reliability(np.array([each["findings"] for each in results.values()]), findings_of(labels)),
    )

    sweep = []
    for fluid in False, True:
        bodies = [varied_chest(0, rng, rng.random()) for _ in range(round(1.25 * count))]
        sides = np.arange(len(bodies)) % 2
        for index, (chest, side) in enumerate(zip(bodies, sides, strict=True)):
            lungs = list(chest.lungs)
            lungs[side] = lungs[side].sick(not fluid, fluid, rng.uniform(0, 0.12))
            bodies[index] = replace(chest, lungs=(lungs[0], lungs[1]))
        own = np.arange(len(bodies)), 2 * sides + fluid
        areas = np.array([lesion_areas(chest) for chest in bodies])[own] / 100
        found = judged(measure([*bodies]))["findings"][own] > 0.5
        for low, high in pairwise(_AREA_EDGES_CM2):
            if (within := (low < areas) & (areas <= high)).any():
                sweep.append(
                    {
                        "lesion": "fluid" if fluid else "air",
                        "cm²": f"{low} to {high}",
                        "cases": int(within.sum()),
                        "found, %": 100 * found[within].mean(),
                    }
                )
    report.table("Small lesions", sweep)
    return report


def _reliability(probabilities: np.ndarray, truth: np.ndarray) -> list[Row]:
    truth = np.broadcast_to(truth, probabilities.shape)
    bins = np.digitize(probabilities, [0.02, 0.2, 0.5, 0.8, 0.98])
    return [
        {
            "mean probability": probabilities[bins == each].mean(),
            "share present": truth[bins == each].mean(),
            "findings": int((bins == each).sum()),
        }
        for each in np.unique(bins)
    ]
