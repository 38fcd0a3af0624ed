"""Each measure, on made-up images whose answer can be worked out by hand."""

import numpy as np
import pytest

from models.lungs.measures import Geometry, inhomogeneity, ventilation_delay
from models.lungs.peep import peep_trial
from models.lungs.resampling import TICK_S, Resampler
from models.lungs.ventilation import Ventilation

MASK = np.ones((4, 4), bool)
TIDAL = np.array([[0, 0, 1, 1], [1, 1, 1, 1], [1, 1, 2, 2], [0, 0, 2, 2]], float).ravel()


def test_shares_centre_inhomogeneity_and_silent_spaces():
    geometry, lung = Geometry(MASK), MASK.ravel()
    sixteenths = {name: 16 * share for name, share in geometry.shares(TIDAL).items()}
    assert list(sixteenths.values()) == [4, 12, 2, 4, 6, 4, 2, 4, 2, 8]
    assert geometry.centre(TIDAL) == pytest.approx((56.25, 62.5))
    assert inhomogeneity(TIDAL, lung) == 0.5
    assert geometry.silent_spaces(TIDAL, lung) == (12.5, 12.5)


def test_ventilation_delay():
    time = np.linspace(0, 1, 101)
    assert ventilation_delay(np.c_[time, 5 * time**2, np.sqrt(time)]) == pytest.approx([40, 63.2, 16], abs=0.1)


def test_peep_trial():
    # The first pixel is best at 15, the second at 5; the driving pressure is 10, or 20 at the middle step.
    curves = peep_trial(np.array([[2.0, 4], [4, 1], [6, 6]]), np.array([5.0, 15, 10]), np.array([15.0, 25, 30]))
    assert curves.collapse == pytest.approx([0, 12.5, 25])
    assert curves.overdistension == pytest.approx([37.5, 12.5, 0])
    assert curves.crossing == pytest.approx(10)


def breathe(signal, seconds, rate=50):
    ventilation = Ventilation(MASK, 0.02, True, 0.8)
    resampler = Resampler()
    breaths = []
    for time in np.arange(0, seconds, 1 / rate):
        image = TIDAL * (signal(time) + 0.015 * np.sin(2 * np.pi * 1.25 * time))  # with a heartbeat
        for tick in resampler.add(time, image.astype(np.float32)):
            breaths += filter(None, [ventilation.add(*tick, np.ones(16, np.float32))])
    return ventilation, breaths


@pytest.mark.parametrize("frame_rate", [3, 10, 100])
def test_breaths_at_any_frame_rate(frame_rate):
    _, breaths = breathe(lambda time: 0.3 * np.sin(np.pi * time / 5) ** 2 + 0.1 * (time > 22.5), 42, frame_rate)
    assert [breath.peak_s for breath in breaths] == pytest.approx(np.arange(2.5, 40, 5), abs=0.5)
    assert breaths[2].tidal_variation == pytest.approx(0.3, abs=0.015)
    assert breaths[2].shares["left"] == pytest.approx(0.75)
    assert breaths[-1].end_expiratory - breaths[2].end_expiratory == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize(
    ("stop_s", "drift"), [(0, 0), (20, 0), (22.5, 0), (20, 0.004)], ids=["from the start", "out", "in", "drifting"]
)
def test_the_heartbeat_is_no_movement(stop_s, drift):
    ventilation, _ = breathe(lambda time: 0.3 * np.sin(np.pi * min(time, stop_s) / 5) ** 2 + drift * time, stop_s + 20)
    assert ventilation.detector.still_s == pytest.approx(20, abs=1 + TICK_S)
