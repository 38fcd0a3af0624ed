"""Every export, by the ending of its file."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from app.export import arrays, draeger, optical, pictures, report, tables
from app.export.destination import Wishes, destination
from app.pipeline.excerpt import Excerpt

_ALL = "belt", "bench", "galvanic"


@dataclass(frozen=True)
class Format:
    title: str
    kinds: tuple[str, ...]
    write: Callable[[Excerpt, Path, Wishes], object]


FORMATS = {
    ".pdf": Format("One-page report", _ALL, report.write_report),
    ".png": Format("Snapshot", _ALL, pictures.write_snapshot),
    ".gif": Format("Animation", _ALL, pictures.write_animation),
    ".csv": Format("Table", _ALL, tables.write_table),
    ".npz": Format("Frames and images for NumPy and pyEIT", _ALL, arrays.write_frames_and_images),
    ".mat": Format("Frames and images for MATLAB and EIDORS", _ALL, arrays.write_frames_and_images),
    ".bin": Format("Images for eitprocessing", ("belt", "galvanic"), draeger.write_bin),
    ".paa": Format("First scan for NIRFAST", ("bench",), optical.write_paa),
    ".snirf": Format("Scans as SNIRF", ("bench",), optical.write_snirf),
}


def formats_for(kind: str) -> dict[str, Format]:
    return {suffix: each for suffix, each in FORMATS.items() if kind in each.kinds}


def write(excerpt: Excerpt, path: Path, wishes: Wishes) -> None:
    offered = formats_for(excerpt.source.device.kind)
    if path.suffix.lower() not in offered:
        raise ValueError(f"the name of a {excerpt.source.device.kind}'s export must end in one of: {' '.join(offered)}")
    with destination(path, excerpt) as scratch:
        offered[path.suffix.lower()].write(excerpt, scratch, wishes)
