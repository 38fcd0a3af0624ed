"""Commands that work on a file of frames."""

import json
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from app.cli.common import Limit, Method, progress_bar
from app.cli.inputs import with_inputs

if TYPE_CHECKING:
    from app.instruments.interface import Options
    from app.pipeline.excerpt import Excerpt

File = Annotated[Path, Argument(help="A recording, or a file of frames.")]
Every = Annotated[int, Option(min=1, metavar="N", help="Take every Nth frame.")]
Start = Annotated[float, Option(min=0, help="Seconds from the first frame.")]
End = Annotated[float | None, Option(min=0, help="Seconds from the first frame; a frame at that time is left out.")]


@with_inputs
def reconstruct(
    options: Options,
    file: File,
    out: Annotated[Path, Option(metavar="OUT.npz")],
    method: Method = None,
    start: Start = 0,
    end: End = None,
    every: Every = 1,
) -> None:
    """Make images of every frame."""
    from app.export.arrays import write_images

    with _working_on(file, options, "Reconstructing", start, end) as excerpt:
        count = write_images(excerpt, out, every)
    print(f"Wrote {count} frames by {excerpt.instrument.chosen_method} to {out}")


@with_inputs
def analyse(
    options: Options,
    file: File,
    as_json: Annotated[bool, Option("--json", help="Print the summary for programs.")] = False,
    limit: Limit = None,
) -> None:
    """Run the monitor over a file at full speed, and summarise it."""
    from app.alarms.limits import parse_limits
    from app.summary import describe_summary

    with _working_on(file, options, "Analysing") as excerpt:
        summary = excerpt.analyse(parse_limits(limit or [])).summary()
    summary |= {"damaged_frames": excerpt.source.health.corrupt, "lost_frames": excerpt.lost_frames()}
    if summary["duration_s"] is None and summary["breaths"] is not None:
        print("Note: the file has no times, so breathing is not judged; give its --rate", file=sys.stderr)
    print(json.dumps(summary, allow_nan=False) if as_json else describe_summary(summary))


@with_inputs
def export(
    options: Options,
    file: File,
    out: Annotated[Path, Option(help="Its ending picks the format: .npz .mat .bin .csv .png .gif .pdf .paa .snirf")],
    table: Annotated[str, Option(metavar="breaths|alarms", help="What a .csv holds.")] = "breaths",
    notes: Annotated[
        bool, Option("--notes", help="Include the text of notes, which may identify the patient.")
    ] = False,
    method: Method = None,
    start: Start = 0,
    end: End = None,
    every: Every = 1,
) -> None:
    """Write frames, images, tables, pictures or a report for other tools."""
    from app.export.formats import Wishes, write

    with _working_on(file, options, "Exporting", start, end) as excerpt:
        write(excerpt, out, Wishes(every, table, notes))
    print(f"Wrote {out}")


@contextmanager
def _working_on(
    file: Path, options: Options, title: str, start: float = 0, end: float | None = None
) -> Iterator[Excerpt]:
    from app.pipeline.excerpt import Excerpt

    with progress_bar(title) as show, Excerpt(file, options, show, start, math.inf if end is None else end) as excerpt:
        yield excerpt
    for warning in filter(None, excerpt.warnings()):
        print(f"Note: {warning}", file=sys.stderr)
