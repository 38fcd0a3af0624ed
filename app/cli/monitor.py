"""The monitor, in a window or in the terminal."""

import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from app.cli.common import Baud, Limit, Method
from app.cli.inputs import request_for, with_inputs

if TYPE_CHECKING:
    from app.instruments.interface import Options
    from app.pipeline.launch import Launch


@with_inputs
def monitor(
    options: Options,
    source: Annotated[
        str,
        Argument(
            help="sim:belt, sim:bench or sim:sciospec, with /SCENARIO; a port or pyserial URL; sciospec:PORT; a file."
        ),
    ] = "sim:belt",
    record: Annotated[
        Path | None, Option(metavar="FILE", help="Hardware records to your data folder by default.")
    ] = None,
    no_record: Annotated[bool, Option("--no-record", help="Do not record hardware by default.")] = False,
    headless: Annotated[bool, Option("--headless", help="No window: print alarms, then a summary.")] = False,
    seconds: Annotated[float | None, Option(min=0.01, help="Stop this long after the first frame.")] = None,
    once: Annotated[bool, Option("--once", help="The bench makes a single scan.")] = False,
    baud: Baud = None,
    method: Method = None,
    limit: Limit = None,
) -> None:
    """Watch a device live, or replay a file."""
    from app.alarms.limits import parse_limits
    from app.logs import start_logging
    from app.pipeline.launch import Launch
    from app.pipeline.session import Plan

    start_logging()
    launch = Launch(
        source,
        request_for(options, baud, once),
        options,
        Plan(record, not no_record, seconds or math.inf, parse_limits(limit or [])),
    )
    if headless:
        return _headless(launch)
    from app.window import run_window

    run_window(launch)


def _headless(launch: Launch) -> None:
    from app.summary import describe_event, describe_link, describe_summary
    from drivers.frames import Event

    def announce(event: Event) -> None:
        if event.kind == "alarm":
            print(describe_event(event), flush=True)

    session = launch.start(paced=False, on_event=announce)
    try:
        simulated = " (simulated)" if session.source.device.simulated else ""
        print(f"Monitoring {session.connection.name}{simulated}. {session.instrument.notice}".strip(), flush=True)
        if session.recorder:
            print(f"Recording to {session.recorder.path}", flush=True)
        while session.running and (launch.request.continuous or not session.analysis.frames):
            if not launch.request.continuous and "no_signal" in session.analysis.alarms.active:
                raise ValueError(f"the scan was not finished: {session.source.health.problem or 'the motor stalled'}")
            time.sleep(0.05)
    except KeyboardInterrupt:
        pass
    finally:
        session.close()
    print(
        describe_summary(session.analysis.summary()),
        describe_link(session.source.health, session.reconstruction.skipped),
        sep="\n",
    )
    if session.reconstruction.fault:
        raise ValueError(session.reconstruction.fault)
    if session.recorder and session.recorder.failure:
        raise ValueError(f"the recording stopped early: {session.recorder.failure}")
