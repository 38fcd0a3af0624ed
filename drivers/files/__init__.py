"""Files of frames: our recordings, and other systems' formats."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from drivers.files.arrays import ArraySource
from drivers.files.draeger import read_eit
from drivers.files.goe import read_get
from drivers.files.hints import Hints, Unstated
from drivers.files.ktc import read_mat
from drivers.files.npz import read_npz
from drivers.files.paa import read_paa
from drivers.files.snirf import read_snirf
from drivers.frames import Frame
from drivers.recording.reader import SQLITE_MAGIC, Recording

READERS = {".paa": read_paa, ".snirf": read_snirf, ".get": read_get, ".eit": read_eit, ".mat": read_mat}

type FileSource = Recording | ArraySource


def open_file(path: Path, hints: Hints) -> FileSource:
    with path.open("rb") as file:
        start = file.read(16)
    if not start:
        raise ValueError(f"{path} is empty")
    if start == SQLITE_MAGIC or path.suffix.lower() == ".ring":
        return Recording(path)
    try:
        if start.startswith(b"PK"):
            return read_npz(path, hints)
        if reader := READERS.get(path.suffix.lower()):
            return reader(path, hints)
        raise ValueError(f"it is no recording, nor an .npz archive, nor one of: {' '.join(READERS)}")
    except Unstated:
        raise
    except ValueError as error:
        raise ValueError(f"cannot read {path}: {error}") from error


def frames_at(file: FileSource, times: Iterable[float]) -> Iterator[Frame]:
    """The frame at or after each of these rising times, none twice."""
    last_s = -1.0
    for time_s in times:
        file.seek(time_s - 1e-7)
        for item in file.read(1) or []:
            if isinstance(item, Frame) and item.time_s > last_s:
                last_s = item.time_s
                yield item
