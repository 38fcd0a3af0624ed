"""Results in words, for the terminal, the log on the screen and the report."""

from typing import Any

from app.alarms.engine import Alarm
from drivers.frames import Event, LinkHealth


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def describe_span(start_s: float, end_s: float | None) -> str:
    return f"{clock(start_s)} to {'the end' if end_s is None else clock(end_s)}"


def describe_alarm(entry: dict[str, Any]) -> str:
    alarm = Alarm(entry["condition"], entry["start_s"], electrodes=tuple(entry.get("electrodes", ())))
    return f"{alarm.text} ({entry['condition']}, {entry['priority']} priority)"


def describe_detail(event: Event) -> str:
    stated = {
        name: f"{value:g}" if type(value) is float else str(value)
        for name, value in event.detail.items()
        if value not in (None, "")
    }
    return ", ".join(
        value if name in ("text", "cause", "state") else f"{name} {value}" for name, value in stated.items()
    )


def describe_event(event: Event) -> str:
    if event.kind == "alarm":
        words = f"{'ALARM' if event.detail['end_s'] is None else 'Ended'}: {describe_alarm(event.detail)}"
    else:
        details = describe_detail(event)
        words = event.kind.replace("_", " ").capitalize() + (f": {details}" if details else "")
    return f"{clock(event.time_s)}  {words}"


def describe_link(health: LinkHealth, skipped: int = 0) -> str:
    counts = {"{} repeated": health.repeated, "{} skipped": skipped, "reconnected {}×": health.reconnections}
    rare = "".join(f" · {words.format(count)}" for words, count in counts.items() if count)
    return f"{health.frames} frames · {health.lost} lost · {health.corrupt} corrupt{rare}"


def describe_summary(summary: dict[str, Any]) -> str:
    duration = summary["duration_s"]
    rate = summary["rate_per_min"]
    left = summary["left_share"]
    lines = [f"Frames:  {summary['frames']}" + (", with no times" if duration is None else f" in {duration:.1f} s")]
    if summary["breaths"] is not None:
        lines.append(f"Breaths: {summary['breaths']}" + (f", {rate:.1f} a minute" if rate else ""))
    if left is not None:
        lines.append(f"Share:   right {1 - left:.0%}, left {left:.0%}")
    lines += [f"Found:   {each['text']}" for each in summary.get("inclusions", [])]
    lines.append(f"Alarms:  {len(summary['alarms']) or 'none'}")
    for entry in summary["alarms"]:
        lines.append(f"  {describe_span(entry['start_s'], entry['end_s'])}  {describe_alarm(entry)}")
    return "\n".join(lines)
