"""A bench's calibrated scans for NIRFAST, and as SNIRF."""

from pathlib import Path

import numpy as np

from app.calibration.bench import ring_of
from app.export.destination import Wishes
from app.pipeline.excerpt import Excerpt
from drivers.files import paa, snirf
from models.bench.scan import DETECTOR, SOURCE

_UNKNOWN_WAVELENGTH = 0  # SNIRF requires one, and the bench does not state it


def write_paa(excerpt: Excerpt, path: Path, wishes: Wishes) -> None:
    paa.write_paa(path, excerpt.instrument.calibrated(next(excerpt.batches(size=1)))[0])


def write_snirf(excerpt: Excerpt, path: Path, wishes: Wishes) -> None:
    frames = [frame for batch in excerpt.batches(wishes.every) for frame in batch]
    ring, *others = {ring_of(frame) for frame in frames}
    if others:
        raise ValueError("a SNIRF file holds one ring at one frequency; export a span in which they do not change")
    times = np.array([frame.time_s for frame in frames])
    fibres = ring.fibres_mm()
    wavelength = excerpt.options.hints.wavelength or _UNKNOWN_WAVELENGTH
    snirf.write_snirf(
        path,
        excerpt.instrument.calibrated(frames),
        times,
        np.c_[SOURCE, DETECTOR],
        np.c_[fibres.real, fibres.imag],
        ring.frequency_mhz,
        wavelength,
    )
