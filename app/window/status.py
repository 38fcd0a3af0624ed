"""The line at the foot of the window: the link, the calibration and the recording."""

import time
from collections import deque

from PyQt6.QtWidgets import QWidget

from app.pipeline.session import Session
from app.summary import describe_link
from app.window.widgets import label, row


class StatusLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.link = label(role="caption", elastic=True)
        self.recording = label(role="caption")
        self._counts: deque[tuple[float, int]] = deque(maxlen=8)
        self.setLayout(row((self.link, 1), self.recording, label("Research use only", "caption"), spacing=24))

    def draw(self, session: Session) -> None:
        health, recorder = session.source.health, session.recorder
        self._counts.append((time.monotonic(), health.frames))
        (since, before), (now, frames) = self._counts[0], self._counts[-1]
        rate = max(0, frames - before) / max(now - since, 0.1)
        if not session.connection.live:
            link = f"{session.connection.name}" + (
                f" · {health.corrupt} damaged frames skipped" if health.corrupt else ""
            )
        else:
            state = (
                f"Link down: {health.problem}"
                if health.problem
                else f"Link up, {rate:.0f} frames/s"
                if rate >= 1
                else "Link up"
            )
            link = f"{state} · {describe_link(health, session.reconstruction.skipped)}"
        calibration = session.instrument.calibration
        self.link.setText(link + (f" · calibrated {calibration.created:%Y-%m-%d %H:%M}" if calibration else ""))
        if not recorder:
            self.recording.setText("Not recording" if session.connection.live else "")
        elif recorder.failure:
            self.recording.setText(f"Recording stopped: {recorder.failure}")
        else:
            left = recorder.seconds_left
            room = (
                ""
                if left is None
                else f", room for {left / 3600:.0f} h"
                if left > 7200
                else f", room for {left / 60:.0f} min"
            )
            self.recording.setText(f"● Recording {recorder.path.name[:32]}{room}")
