"""Files of frames: our recordings, and other systems' formats."""

from pathlib import Path

from drivers.files.arrays import ArraySource
from drivers.files.npz import read_npz
from drivers.recording.reader import SQLITE_MAGIC, Recording

type FileSource = Recording | ArraySource


def open_file(path: Path, rate: float | None = None) -> FileSource:
    with path.open("rb") as file:
        start = file.read(16)
    if not start:
        raise ValueError(f"{path} is empty")
    if start == SQLITE_MAGIC or path.suffix.lower() == ".ring":
        return Recording(path)
    try:
        if start.startswith(b"PK"):
            return read_npz(path, rate)
        raise ValueError("it is no recording, nor an .npz archive")
    except ValueError as error:
        raise ValueError(f"cannot read {path}: {error}") from error
