"""A seeded campaign of virtual patients through the monitor's own pipeline."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from app.alarms.conditions import Priority
from app.evaluation.report import Report, Trial
from app.instruments.belt import Belt
from app.instruments.interface import Options
from app.pipeline.analysis import Analysis
from app.tables import Row
from drivers.files.arrays import ArraySource
from drivers.frames import Frame
from models.lungs.measures import SIDES
from models.network import Network
from models.profiles import load_profile
from simulator.belt.patient import BeltPatient
from simulator.belt.scenarios import SCENARIOS, Scenario

RATES = (10, 20, 10, 50, 10, 100)
# The scenario, the alarm that is due, its deadline, and the seconds of health before it.
_EVENTS = [
    ("pneumothorax_{}", "pneumothorax_{}", 5, 2),
    ("existing_pneumothorax_{}", "pneumothorax_{}", 5, 0),
    ("effusion_{}", "effusion_{}", 10, 2),
    ("apnoea", "apnoea", 22, 12),
    ("ventilation_loss_{}", "ventilation_loss_{}", 20, 12),
    ("electrode_off", "electrode_off", 2, 2),
    ("stream_freezes", "no_signal", 2, 1),
]
_HEALTHY = ("healthy", "coughing", "movement", "slipping_belt", "drift", "irregular_breathing")


class Bedside:
    """A patient on a monitor, stepped without threads or a wire."""

    def __init__(self, belt: Belt, patient: BeltPatient, rate: float) -> None:
        self.analysis = Analysis(belt, {}, {})
        self._patient = patient
        self._rate = rate
        self._numbers, self._readings, self.now = count(), np.zeros(0), 0.0

    def run(self, scenario: Scenario, seconds: float, until: str = "") -> None:
        self._patient.play(scenario)
        for frames in self._frames(seconds, step_s=0.5 if until else 64 / self._rate):
            self.analysis.feed([*frames])
            if until in self.analysis.alarms.active:
                break

    def _frames(self, seconds: float, step_s: float) -> Iterator[list[Frame]]:
        total = round(seconds * self._rate)
        size = max(1, round(step_s * self._rate))
        for start in range(0, total, size):
            frames = []
            for _ in range(min(size, total - start)):
                if self._patient.scenario.stream == "running":
                    self._readings = self._patient.profile.from_whole(self._patient.advance(1 / self._rate))
                self.now = next(self._numbers) / self._rate
                frames.append(Frame(self.now, self._readings, {"airway_pressure": self._patient.vitals.pressure}))
            yield frames


def evaluate(trial: Trial) -> Report:
    profile = Network(trial.network).card.profile if trial.network else load_profile("belt32")
    belt = Belt(ArraySource("belt", np.ones((1, profile.reading_count)), None), Options(network=trial.network))
    chests, snr_db = trial.count or 20, (trial.snr_db or [40])[0]
    delays: dict[str, list[float]] = {name: [] for name, *_ in _EVENTS}
    wrong = Counter[str]()
    false_alarms = Counter[tuple[str, str]]()
    misses = list[Row]()
    for chest in range(chests):
        trial.progress(chest / chests)
        rng = np.random.default_rng([trial.seed, chest, 0xA1A])
        seed = int(rng.integers(1000, 2**31))
        variety = rng.random()
        side = SIDES[rng.integers(2)]
        rate = RATES[chest % len(RATES)]
        for name, due, deadline_s, lead_s in _EVENTS:
            bed = Bedside(belt, BeltPatient(belt.profile, seed, snr_db, variety), rate)
            scenario = SCENARIOS[name.format(side)]
            due = due.format(side)
            if scenario.electrodes_off:
                scenario = replace(scenario, electrodes_off=(int(rng.integers(belt.electrodes.count)),))
            bed.run(SCENARIOS["healthy"], lead_s * rng.uniform(1, 1.4))
            onset_s = bed.now
            bed.run(scenario, deadline_s + 3, until=due * (not scenario.electrodes_off))
            history = bed.analysis.alarms.history
            raised = [
                each.start_s for each in history if each.name == due and each.electrodes == scenario.electrodes_off
            ]
            delays[name].append(raised[0] - onset_s if raised and raised[0] >= onset_s else np.inf)
            others = [each.name for each in history if each.name != due and each.condition.kind == "physiological"]
            wrong[name] += bool(others)
            if others or delays[name][-1] > deadline_s:
                misses.append(
                    {
                        "chest": chest,
                        "variety": variety,
                        "event": name.format(side),
                        "delay, s": delays[name][-1],
                        "other alarms": " ".join(others),
                    }
                )

        bed = Bedside(belt, BeltPatient(belt.profile, seed, snr_db, variety), RATES[0])
        bed.run(SCENARIOS[healthy := _HEALTHY[chest % len(_HEALTHY)]], 3600 * trial.hours / chests)
        for alarm in bed.analysis.alarms.history:
            false_alarms[alarm.condition.priority.name.lower(), alarm.name] += 1
            misses.append({"chest": chest, "variety": variety, "event": healthy, "other alarms": alarm.name})

    report = Report("Alarms")
    report.text(
        f"{chests} simulated chests on worn belts at {snr_db:g} dB; "
        f"events at {min(RATES)} to {max(RATES)} frames/s, healthy hours at {RATES[0]}."
    )
    report.table(
        "Events",
        [
            {
                "event": name.removesuffix("_{}"),
                "due, s": deadline_s,
                "in time, %": 100 * np.mean(np.array(delays[name]) <= deadline_s),
                "median, s": np.median(delays[name]),
                "slowest, s": max(delays[name]),
                "with another lung alarm": wrong[name],
            }
            for name, _, deadline_s, _ in _EVENTS
        ],
    )
    totals = {
        each.name.lower(): sum(
            number for (priority, _), number in false_alarms.items() if priority == each.name.lower()
        )
        for each in Priority
    }
    report.table(
        f"False alarms in {trial.hours:g} healthy hours",
        [
            {"priority": name, "alarms": total, "an hour": total / max(trial.hours, 1e-9)}
            for name, total in totals.items()
        ],
    )
    if misses:
        report.table("Every late, missed or false alarm", misses)
    return report
