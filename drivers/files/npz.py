"""Frames as NumPy .npz; docs/file-formats.md gives the keys."""

import math
import zipfile
import zlib
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from drivers.files.arrays import ArraySource
from drivers.files.hints import Hints
from drivers.wiring import Wiring

GEOMETRY_KEYS = "frequency_mhz", "diameter_mm", "height_mm", "rotation_deg"
_PLACING_KEYS = {"first_deg": "first_electrode_deg", "clockwise": "clockwise"}
LARGEST_COMPRESSED = 4 << 30  # bytes, once unpacked


def read_npz(path: Path, hints: Hints) -> ArraySource:
    try:
        with np.load(path) as archive:
            if "readings" not in archive:
                raise ValueError(f"it has no `readings`, only: {', '.join(archive.files[:12]) or 'nothing'}")
            known = {"readings", "time_s", *GEOMETRY_KEYS, "drive", "sense", *_PLACING_KEYS.values()}
            arrays = {key: _array(path, archive, key) for key in archive if key in known or key.startswith("aux_")}
    except (zipfile.BadZipFile, EOFError, TypeError, NotImplementedError, zlib.error) as error:
        raise ValueError("it is cut short, or no .npz archive") from error
    readings = np.atleast_2d(arrays["readings"])
    time_s = arrays.get("time_s")
    if time_s is None and hints.rate:
        time_s = np.arange(len(readings)) / hints.rate
    geometry = {key: arrays[key] for key in GEOMETRY_KEYS if key in arrays}
    auxiliary = {key.removeprefix("aux_"): values for key, values in arrays.items() if key.startswith("aux_")}
    if "drive" in arrays or "sense" in arrays:
        return ArraySource("galvanic", readings, time_s, auxiliary, wiring=_wiring(arrays, readings.shape[-1]))
    if readings.dtype.kind in "iuf":
        raise ValueError(f"`readings` must be complex, not {readings.dtype}; galvanic ones need `drive` and `sense`")
    if readings.shape[-1] == 240 and (geometry or hints.diameter):  # else a 16-electrode belt
        if lacking := [key for key in GEOMETRY_KEYS[:2] if key not in geometry]:
            given = hints.require(**{key.split("_")[0]: None for key in lacking})
            geometry |= {key: np.array(value) for key, value in zip(lacking, given, strict=True)}
        return ArraySource("bench", readings, time_s, geometry)
    return ArraySource("belt", readings, time_s, auxiliary)


def _wiring(arrays: dict[str, np.ndarray], channels: int) -> Wiring:
    for key in "drive", "sense":
        if key not in arrays or arrays[key].shape[:1] != (channels,):
            found = f"its shape is {arrays[key].shape}" if key in arrays else "there is none"
            raise ValueError(f"`{key}` must have a row for each of a frame's {channels} readings; {found}")
    placing = {name: arrays[key] for name, key in _PLACING_KEYS.items() if key in arrays}
    if not all(each.size == 1 and each.dtype.kind in "biuf" and np.isfinite(each) for each in placing.values()):
        raise ValueError("`first_electrode_deg` must be one number, and `clockwise` one boolean")
    if placing.get("clockwise", 0) not in (0, 1):
        raise ValueError("`clockwise` must be true or false")
    stated = {name: each.item() for name, each in placing.items()}
    return Wiring.of(arrays["drive"], arrays["sense"], customary=True, **stated)


def _array(path: Path, archive: np.lib.npyio.NpzFile, key: str) -> np.ndarray:
    """Large uncompressed arrays are mapped, so that a long file takes no more memory than a short one."""
    assert archive.zip
    member = archive.zip.getinfo(f"{key}.npy")
    with archive.zip.open(member) as file:
        header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, fortran, dtype = header(file)
        skipped = file.tell()
    if dtype.hasobject:
        raise ValueError(f"`{key}` holds Python objects, not numbers")
    if skipped + math.prod(shape) * dtype.itemsize > member.file_size:
        raise ValueError(f"`{key}` is cut short")
    if member.compress_type != zipfile.ZIP_STORED or member.file_size < 1 << 28:
        if member.file_size > LARGEST_COMPRESSED:
            raise ValueError(f"`{key}` unpacks to more than the limit of 4 GB; save it without compression")
        return archive[key]
    name_and_extra = np.fromfile(path, "<u2", 2, offset=member.header_offset + 26).sum(dtype=int)
    return np.memmap(
        path, dtype, "r", member.header_offset + 30 + name_and_extra + skipped, shape, "F" if fortran else "C"
    )
