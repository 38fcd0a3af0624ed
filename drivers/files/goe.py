"""The Goe-MF II's .get files: 16 electrodes, adjacent drive and sense, magnitudes only."""

import re
from pathlib import Path

import numpy as np

from drivers.files.arrays import ArraySource
from drivers.files.hints import Hints
from drivers.wiring import Wiring, pair_rows

CHANNELS = 208
DRAEGER_MARK = b"---Draeger EIT-Software"
_FRAME_VALUES = 256
_LONGEST_HEADER = 1 << 16


def adjacent_wiring() -> Wiring:
    driven, step = np.divmod(np.arange(CHANNELS), 13)
    sensed = driven + step + 2
    return Wiring.of(pair_rows(driven + 1, driven, 16), pair_rows(sensed, sensed + 1, 16))


def stated_rate(text: bytes) -> float | None:
    found = re.search(r"frame ?rate[^\d\n]*(\d+([.,]\d+)?)", text.decode("latin-1"), re.IGNORECASE)
    return float(found[1].replace(",", ".")) or None if found else None


def read_get(path: Path, hints: Hints) -> ArraySource:
    with path.open("rb") as file:
        start = file.read(_LONGEST_HEADER)
    # Dräger's old files put a text header before the same frames.
    header = re.match(rb"(?s).*?(\r?\n){3}", start) if start.startswith(DRAEGER_MARK) else None
    skipped = header.end() if header else 0
    frames, rest = divmod(path.stat().st_size - skipped, 4 * _FRAME_VALUES)
    if rest or not frames:
        raise ValueError("it is cut short, or no .get file: its size is not a whole number of 1024-byte frames")
    readings = np.memmap(path, "<f4", "r", skipped, (frames, _FRAME_VALUES))[:, :CHANNELS]
    if readings[0, 38] == 0:  # only one of each two reciprocal channels was measured
        readings = np.where(readings == 0, np.nan, readings)
    logs = [each for each in path.parent.iterdir() if each.name.lower() == f"{path.stem.lower()}.prl"]
    (rate,) = hints.require(rate=stated_rate(start[:skipped] + b"".join(each.read_bytes() for each in logs[:1])))
    return ArraySource("galvanic", readings, np.arange(frames) / rate, wiring=adjacent_wiring())
