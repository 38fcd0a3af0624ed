"""Frames and images as .npz or MATLAB .mat, written as they are made."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from scipy.io import savemat

from app.export.destination import Wishes, destination
from app.instruments.interface import Images
from app.pipeline.excerpt import Excerpt
from drivers.files.npz import GEOMETRY_KEYS
from drivers.frames import Frame

_LARGEST_MAT_ARRAY = 2**31 - 1024  # bytes, in MATLAB's version 5 format


def write_images(excerpt: Excerpt, path: Path, every: int) -> int:
    with destination(path, excerpt) as scratch:
        return _save(_columns(excerpt, every, readings=False), {}, scratch)


def write_frames_and_images(excerpt: Excerpt, path: Path, wishes: Wishes) -> int:
    return _save(_columns(excerpt, wishes.every, readings=True), excerpt.instrument.tables(), path)


def _columns(excerpt: Excerpt, every: int, readings: bool) -> Iterator[Images]:
    instrument = excerpt.instrument
    for frames in excerpt.batches(every, instrument.batch_size(instrument.chosen_method)):
        columns = instrument.reconstruct(frames, instrument.chosen_method)
        if excerpt.source.setup.get("timed", True):
            columns["time_s"] = np.array([frame.time_s for frame in frames])
        yield (columns | {"readings": instrument.calibrated(frames)} | _auxiliary(frames) if readings else columns)


def _auxiliary(frames: list[Frame]) -> Images:
    return {
        name if name in GEOMETRY_KEYS else f"aux_{re.sub(r'\W', '_', name, flags=re.ASCII)}": np.array(
            [frame.auxiliary[name] for frame in frames]
        )
        for name in frames[0].auxiliary
    }


def _save(batches: Iterable[Images], constants: dict[str, Any], path: Path) -> int:
    """Each column spills into a file of its own, so that memory does not grow with the recording."""
    matlab, count = path.suffix.lower() == ".mat", 0
    with ExitStack() as stack:
        spills: dict[str, IO[bytes]] = {}
        for columns in batches:
            count += len(next(iter(columns.values())))
            for key, values in columns.items():
                spills[key] = spills.get(key) or stack.enter_context(tempfile.TemporaryFile(dir=path.parent))
                spills[key].write(np.ascontiguousarray(values).data)
                spills[key].flush()
                if matlab and spills[key].tell() > _LARGEST_MAT_ARRAY:
                    raise ValueError("a .mat file holds at most 2 GB of each array: export a shorter span, or .npz")
        layouts = {key: (like.dtype, (count, *like.shape[1:])) for key, like in columns.items()}
        with path.open("wb") as file:
            if matlab:
                arrays = {key: np.memmap(spills[key], dtype, "r", 0, shape) for key, (dtype, shape) in layouts.items()}
                savemat(file, constants | arrays, oned_as="column", long_field_names=True)
            else:
                _zip(file, spills, layouts, constants)
    return count


def _zip(file: IO[bytes], spills: dict[str, IO[bytes]], layouts: dict[str, tuple], constants: dict[str, Any]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for key, (dtype, shape) in layouts.items():
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                npy.write_array_header_1_0(member, {"descr": dtype.str, "fortran_order": False, "shape": shape})
                spills[key].seek(0)
                shutil.copyfileobj(spills[key], member, 1 << 20)
            spills[key].truncate(0)
        for key, value in constants.items():
            with archive.open(f"{key}.npy", "w") as member:
                np.save(member, value)
