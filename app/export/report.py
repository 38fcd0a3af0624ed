"""A one-page report: images, trends and alarms."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from app.export.destination import Wishes
from app.export.pictures import Sheet, draw_slice, provenance
from app.export.story import Story
from app.instruments.interface import Scale
from app.lungs.measures import MEASURES
from app.lungs.watcher import LungWatcher
from app.pipeline.excerpt import Excerpt
from app.summary import clock, describe_event, describe_span

if TYPE_CHECKING:
    from matplotlib.figure import SubFigure

_TRENDS = "rate_per_min", "tidal_variation", "left_percent", "end_expiratory_change_percent"
_LINES = 13


def write_report(excerpt: Excerpt, path: Path, wishes: Wishes) -> None:
    from matplotlib.figure import Figure

    story, instrument = Story(excerpt, wishes.notes), excerpt.instrument
    watcher, latest = story.analysis.watcher, story.analysis.watcher.latest
    assert latest
    figure = Figure((8.27, 11.69), layout="constrained")
    figure.get_layout_engine().set(rect=(0.05, 0.04, 0.9, 0.9))  # type: ignore[union-attr, call-arg]
    figure.text(
        0.5,
        0.96,
        f"Ringscope report, {clock(excerpt.start_s)} to {clock(latest.frame.time_s)}",
        size=15,
        weight="bold",
        ha="center",
    )
    figure.text(0.5, 0.02, f"{provenance(excerpt)} {instrument.notice}", size=8, ha="center", wrap=True)
    top, middle, bottom = figure.subfigures(3, 1, squeeze=False, height_ratios=(3, 4.2, 2.8)).flat

    axes = list(top.subplots(1, 2))
    images = instrument.reconstruct([latest.frame], instrument.chosen_method)
    lungs = isinstance(watcher, LungWatcher)
    warning = Sheet(axes[: 2 - lungs], instrument, images).show(
        images | ({"trusted": np.array([False])} if latest.doubt else {})
    )
    axes[0].set_title(f"Last frame, by {instrument.chosen_method}  {warning}", pad=16, size=10)
    if isinstance(watcher, LungWatcher) and story.breaths:
        tidal = watcher.imager.outline.to_images(100 * np.asarray(story.tidal_sum) / len(story.breaths))
        draw_slice(axes[1], tidal, Scale(0, float(np.nanmax(tidal)), "Tidal change of aeration, a.u.", "tidal"), True)
        axes[1].set_title(f"Mean of {len(story.breaths)} breaths", pad=16, size=10)
        _draw_trends(middle, story, excerpt.start_s, latest.frame.time_s)
    else:
        axes[1].set_visible(not lungs)
        _write_lines(
            middle,
            "Findings in the last frame",
            [each["text"] for each in watcher.summary().get("inclusions", [])]
            or ["No breaths" if lungs else "Withheld" if latest.doubt else "None"],
        )

    alarms = [
        f"{describe_span(each.start_s, each.end_s)}  {each.text} ({each.condition.priority.name.lower()})"
        for each in sorted(story.alarms, key=lambda alarm: -alarm.condition.priority)
    ]
    left, right = bottom.subfigures(1, 2, squeeze=False).flat
    _write_lines(left, "Alarms", alarms or ["None"])
    _write_lines(right, "Marks and events", [describe_event(event) for event in story.events] or ["None"])
    figure.savefig(path, format="pdf", metadata={"CreationDate": None})


def _draw_trends(area: SubFigure, story: Story, start_s: float, end_s: float) -> None:
    table = np.array(story.breaths)
    for axes, name in zip(area.subplots(len(_TRENDS), 1, sharex=True), _TRENDS, strict=True):
        axes.plot(table[:, 1], table[:, 2 + list(MEASURES).index(name)], ".", markersize=4 if len(table) < 500 else 1)
        axes.set_title(f"{MEASURES[name].label}, {MEASURES[name].unit}", loc="left", size=9, pad=2)
        axes.axhline(0, color="0.8", linewidth=0.5)
        axes.margins(y=0.2)
        axes.set_xlim(start_s, end_s)
        axes.xaxis.set_major_formatter(lambda value, _: clock(value))
        for alarm in story.alarms:
            if alarm.condition.kind == "physiological":
                axes.axvspan(alarm.start_s, alarm.end_s or end_s, color="red", alpha=0.08, linewidth=0)
    axes.set_xlabel("Time; shaded during physiological alarms", size=9)


def _write_lines(area: SubFigure, title: str, lines: list[str]) -> None:
    shown = [" ".join(line.split())[:58] for line in lines[:_LINES]]
    shown += [f"… and {len(lines) - _LINES} more"] * (len(lines) > _LINES)
    area.text(0.03, 0.92, title, weight="bold")
    area.text(0.03, 0.87, "\n".join(shown), size=8, va="top", linespacing=1.5, parse_math=False)
