"""Gathers the frames of a calibration step from a running session."""

import time
from collections.abc import Callable

from app.calibration.procedure import Step
from app.pipeline.session import Session
from drivers.frames import Frame
from drivers.serial_source import SerialSource

_PATIENCE_S = 5


def gather(session: Session, step: Step, progress: Callable[[float], None]) -> list[Frame]:
    source, frames = session.source, list[Frame]()
    assert isinstance(source, SerialSource)
    source.ask(running=True, continuous=True)
    if step.scenario in source.device.scenarios:
        source.ask(scenario=step.scenario)
    session.post("calibration", text=step.instruction)
    time.sleep(0.3)  # frames already on their way are from before the step
    session.tap, healthy = frames.append, time.monotonic()
    try:
        while len(frames) < step.skipped + step.frames:
            progress(len(frames) / (step.skipped + step.frames))
            time.sleep(0.05)
            if not (
                problem := session.reconstruction.fault
                or source.health.problem
                or ("the motor stalled" if source.status.state == "stalled" else "")
            ):
                healthy = time.monotonic()
            if time.monotonic() - healthy > _PATIENCE_S or not session.running:
                raise ValueError(f"the calibration stopped: {problem or 'the session ended'}")
    finally:
        session.tap = None
    return frames[step.skipped :]
