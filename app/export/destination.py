"""What the user wants of an export, and where it goes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from app.pipeline.excerpt import Excerpt
from drivers.recording.reader import SQLITE_MAGIC
from models.whole_file import whole_or_nothing


@dataclass(frozen=True)
class Wishes:
    every: int = 1
    table: str = "breaths"
    notes: bool = False


@contextmanager
def destination(path: Path, excerpt: Excerpt) -> Iterator[Path]:
    """A scratch file that becomes `path` when it is whole. It never replaces an input, or a recording."""
    if not path.parent.is_dir():
        raise ValueError(f"the folder {path.parent} does not exist")
    if path.exists():
        options = excerpt.options
        inputs = excerpt.path, options.reference, options.calibration, options.network
        with path.open("rb") as file:
            if file.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC or any(each and path.samefile(each) for each in inputs):
                raise ValueError(f"{path} is an input or a recording, and is not overwritten")
    with whole_or_nothing(path) as scratch:
        yield scratch
