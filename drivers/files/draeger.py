"""Dräger's raw .eit files. Their header may name the patient, so only the frame rate is taken from it."""

from pathlib import Path

import numpy as np

from drivers.files.arrays import ArraySource
from drivers.files.goe import CHANNELS, DRAEGER_MARK, adjacent_wiring, stated_rate
from drivers.files.hints import Hints

_FORMAT = 51
_FRAME = np.dtype({"names": ["day", "values"], "formats": ["<f8", ("<f8", 600)], "itemsize": 5495})
_WEIGHTS = {0: 0.00098242, 322: -0.00019607}  # by where each block starts; the EIDORS authors' estimate


def read_eit(path: Path, hints: Hints) -> ArraySource:
    with path.open("rb") as file:
        start = file.read(1 << 16)
    if DRAEGER_MARK not in start[:80]:
        raise ValueError("it is no Dräger file; save other makers' .eit files as .npz")
    version, header_size = np.frombuffer(start, "<u4", 2).tolist()
    if version != _FORMAT:
        raise ValueError(f"it has Dräger's format {version}, and only the layout of format {_FORMAT} is known")
    count = (path.stat().st_size - header_size - 8) // _FRAME.itemsize
    if count < 1:
        raise ValueError("it is cut short: it has no whole frame")
    frames = np.memmap(path, _FRAME, "r", header_size + 8, count)
    with np.errstate(all="ignore"):
        readings = sum(weight * frames["values"][:, first : first + CHANNELS] for first, weight in _WEIGHTS.items())
        steps = np.diff(frames["day"]) % 1 * 86_400  # the clock wraps at midnight
    (rate,) = hints.require(rate=stated_rate(start[12:header_size]))
    # The frames' clock shows gaps; it may also be coarse, or be set back.
    gaps = np.where((steps > 1 + 1 / rate) & (steps < 43_200), steps, 1 / rate)
    return ArraySource("galvanic", np.asarray(readings), np.r_[0, gaps.cumsum()], wiring=adjacent_wiring())
