"""Commands that work on a file of frames."""

import json
import math
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from app.cli.common import Calibration, End, Limit, Method, Network, Profile, Rate, Reference, Start, progress_bar

File = Annotated[Path, Argument(help="A recording, or a file of frames.")]
Every = Annotated[int, Option(min=1, metavar="N", help="Take every Nth frame.")]


def reconstruct(
    file: File,
    out: Annotated[Path, Option(metavar="OUT.npz")],
    method: Method = None,
    reference: Reference = None,
    start: Start = 0,
    end: End = None,
    every: Every = 1,
    rate: Rate = None,
    profile: Profile = None,
    network: Network = None,
    calibration: Calibration = None,
) -> None:
    """Make images of every frame."""
    from app.export.arrays import write_images
    from app.instruments.interface import Options
    from app.pipeline.excerpt import Excerpt

    options = Options(profile, network, calibration, reference, method)
    with progress_bar("Reconstructing") as show, Excerpt(file, options, rate, show, start, math.inf if end is None else end) as excerpt:
        count = write_images(excerpt, out, every)
    _warn(excerpt.warnings())
    print(f"Wrote {count} frames by {excerpt.instrument.chosen_method} to {out}")


def analyse(
    file: File,
    as_json: Annotated[bool, Option("--json", help="Print the summary for programs.")] = False,
    limit: Limit = None,
    rate: Rate = None,
    profile: Profile = None,
    network: Network = None,
    calibration: Calibration = None,
    reference: Reference = None,
) -> None:
    """Run the monitor over a file at full speed, and summarise it."""
    from app.alarms.limits import parse_limits
    from app.instruments.interface import Options
    from app.pipeline.excerpt import Excerpt
    from app.summary import describe_summary

    with progress_bar("Analysing") as show, Excerpt(file, Options(profile, network, calibration, reference), rate, show) as excerpt:
        summary = excerpt.analyse(parse_limits(limit or [])).summary()
    summary |= {"damaged_frames": excerpt.source.health.corrupt, "lost_frames": excerpt.lost_frames()}
    untimed = "the file has no times, so breathing is not judged; give its --rate" * (summary["duration_s"] is None and summary["breaths"] is not None)
    _warn([*excerpt.warnings(), untimed])
    print(json.dumps(summary, allow_nan=False) if as_json else describe_summary(summary))


def _warn(warnings: list[str]) -> None:
    for warning in filter(None, warnings):
        print(f"Note: {warning}", file=sys.stderr)
