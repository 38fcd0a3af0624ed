"""Talks to a device once, and tells its firmware's author what it said and what is wrong."""

import time
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from drivers.dialect import Corrupt, DeviceError, Request, Send, Status
from drivers.frames import Device
from drivers.ports import open_port
from drivers.timeline import Measurement
from drivers.wire.dialect import WireDialect


@dataclass
class Report:
    received: int = 0
    first_bytes: bytes = b""
    device: Device | None = None
    frames: list[tuple[float, Measurement]] = field(default_factory=list)  # with their arrival
    states: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    problems: Counter[str] = field(default_factory=Counter)


def probe(url: str, request: Request, seconds: float) -> Report:
    report, dialect = Report(), WireDialect(request)
    with open_port(url, request.baud) as port:

        def listen(seconds: float) -> None:
            deadline = time.monotonic() + seconds
            while time.monotonic() < deadline:
                if data := port.read(1 << 16):
                    port.write(_note(report, dialect, data))
                else:
                    time.sleep(0.002)

        try:
            for _ in range(6):
                port.write(dialect.greet())
                listen(0.5)
                if report.device:
                    listen(max(seconds, 4 * dialect.period_s))
                    port.write(dialect.instruct(replace(request, running=False)))
                    listen(0.5)
                    before = len(report.frames)
                    listen(max(0.3, 1.5 * dialect.period_s))
                    report.problems["frames keep coming after STOP"] += len(report.frames) > before
                    break
        except (DeviceError, OSError) as error:
            report.problems[str(error)] += 1
        else:
            _judge(report, dialect.period_s)
    report.problems = +report.problems
    return report


def _note(report: Report, dialect: WireDialect, data: bytes) -> bytes:
    report.received += len(data)
    report.first_bytes = (report.first_bytes + data[:48])[:48]
    answer = b""
    for heard in dialect.receive(data):
        match heard:
            case Device():
                report.device = heard
            case Send():
                answer += heard.data
            case Measurement():
                report.frames.append((time.monotonic(), heard))
            case Status(state) if state not in report.states:
                report.states.append(state)
            case Corrupt(cause):
                report.problems[cause.partition(", starting")[0]] += 1
    return answer


def _judge(report: Report, period_s: float) -> None:
    problems = report.problems
    if not report.device:
        silent = "nothing was received: check the cable, and that the firmware answers HELLO"
        problems["no DESCRIPTION came in answer to HELLO; check the baud rate" if report.received else silent] += 1
    elif report.device.kind == "bench":
        report.facts.append(f"states: {', '.join(report.states)}; whole scans: {len(report.frames)}")
        problems["no STATUS came"] += not report.states
        problems["the motor stalled"] += "stalled" in report.states
    elif len(report.frames) < 2:
        problems["no frames came after START"] += 1
    else:
        arrivals, frames = zip(*report.frames, strict=True)
        steps = np.diff([frame.sequence for frame in frames]) % 2**32
        device_s = (frames[-1].device_time_us - frames[0].device_time_us) % 2**32 / 1e6
        elapsed = max(arrivals[-1] - arrivals[0], 1e-6)
        rate = (len(frames) - 1) / elapsed
        readings = np.array([frame.readings for frame in frames])
        report.facts += [
            f"{len(frames)} frames at {rate:.1f} frames/s; {1 / period_s:.1f} were asked for",
            f"magnitudes from {np.abs(readings).min():.3g} to {np.abs(readings).max():.3g}",
        ]
        problems["the sequence number does not rise by one"] += int((steps != 1).sum())
        problems["device time does not count microseconds"] += abs(device_s / elapsed - 1) > 0.2
        problems["the frame rate is not the one asked for"] += abs(rate * period_s - 1) > 0.2
        problems["readings are NaN or infinite"] += int((~np.isfinite(readings)).any(axis=1).sum())
        problems["every frame has the same readings"] += bool((readings == readings[0]).all())
