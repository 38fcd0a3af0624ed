"""The measures of each breath, and the alarm log, as CSV that is safe to open in a spreadsheet."""

import csv
import math
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from app.alarms.engine import Alarm
from app.export.destination import Wishes
from app.export.story import Story
from app.lungs.measures import MEASURES
from app.pipeline.excerpt import Excerpt
from app.summary import describe_detail

type Row = Iterable[object]


def write_table(excerpt: Excerpt, path: Path, wishes: Wishes) -> None:
    tables: dict[str, Callable[[Story], list[Row]]] = {"breaths": _breaths, "alarms": _alarms}
    if wishes.table not in tables:
        raise ValueError(f"no table {wishes.table!r}; choose from: {', '.join(tables)}")
    if wishes.table == "breaths" and excerpt.source.device.kind == "bench":
        raise ValueError("a bench has no breaths; --table alarms gives its log")
    rows = tables[wishes.table](Story(excerpt, wishes.notes))
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([_cell(value) for value in row] for row in rows)


def _breaths(story: Story) -> list[Row]:
    return [("start_s", "peak_s", *MEASURES), *story.breaths]


def _alarms(story: Story) -> list[Row]:
    def alarm_row(alarm: Alarm) -> tuple:
        condition = alarm.condition
        return (alarm.start_s, alarm.end_s, alarm.name, condition.kind, condition.priority.name.lower(), alarm.text)

    actions = [(each.time_s, None, each.kind, "event", None, describe_detail(each)) for each in story.events]
    rows = sorted([*map(alarm_row, story.alarms), *actions], key=lambda row: row[0])
    return [("start_s", "end_s", "condition", "kind", "priority", "text"), *rows]


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 4) if math.isfinite(value) else None
    if isinstance(value, str) and re.match(r"\s*[-=+@\t\r\n]", value):  # or a spreadsheet would run it
        return f"'{value}"
    return value
