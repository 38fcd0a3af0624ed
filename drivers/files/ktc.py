"""The MATLAB files of the Kuopio Tomography Challenge 2023: one frame each."""

from pathlib import Path

import numpy as np

from drivers.files.arrays import ArraySource
from drivers.files.hints import Hints
from drivers.wiring import Wiring

_LARGEST_FILE = 5 << 20


def read_mat(path: Path, hints: Hints) -> ArraySource:
    from scipy.io import loadmat

    if path.stat().st_size > _LARGEST_FILE:
        raise ValueError("it is larger than the limit of 5 MB")
    try:
        stored = loadmat(path, variable_names=["Inj", "Injref", "Mpat", "Uel", "Uelref"])
    except Exception as error:  # SciPy's errors share no other base
        raise ValueError("it is cut short, or no MATLAB file of version 5 to 7") from error
    found = {name.removesuffix("ref"): value for name, value in stored.items()}
    drives, senses, readings = parts = [np.asarray(found.get(name)) for name in ("Inj", "Mpat", "Uel")]
    if not all(each.ndim == 2 and each.dtype.kind in "iuf" for each in parts):
        raise ValueError("it is no KTC2023 measurement, which has the matrices Inj, Mpat and Uel")
    if readings.size != drives.shape[1] * senses.shape[1] or not 1 <= readings.size <= 8192:
        raise ValueError("Uel must have a value for each column of Inj with each column of Mpat, and at most 8192")
    drive, sense = np.repeat(drives.T, senses.shape[1], axis=0), np.tile(senses.T, (drives.shape[1], 1))
    wiring = Wiring.of(drive, sense, first_deg=0, clockwise=False)
    return ArraySource("galvanic", readings.reshape(1, -1), None, wiring=wiring)
