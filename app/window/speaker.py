"""Plays alarm tones, and knows when it cannot."""

import math
import time
from typing import Any

from PyQt6.QtCore import QBuffer, QLoggingCategory

from app.alarms.conditions import Priority
from app.alarms.tones import REPEAT_S, SAMPLE_RATE, burst


class Speaker:
    def __init__(self) -> None:
        QLoggingCategory.setFilterRules("qt.multimedia*=false")
        self._playing: tuple[Any, QBuffer] | None = None
        self._priority: Priority | None = None
        self._started = -math.inf
        self._failed = False
        try:
            from PyQt6 import QtMultimedia
        except ImportError:  # it needs system libraries that the rest of Qt does not
            self._audio = None
        else:
            self._audio = QtMultimedia

    @property
    def available(self) -> bool:
        return (
            self._audio is not None and not self._audio.QMediaDevices.defaultAudioOutput().isNull() and not self._failed
        )

    def sound(self, priority: Priority | None) -> None:
        """Call often, with the priority that should be heard."""
        if priority == self._priority and (not priority or time.monotonic() - self._started < REPEAT_S[priority]):
            return
        self._priority, self._started = priority, time.monotonic()
        if self._playing:
            self._playing[0].stop()
            self._playing = None
        if priority and self._audio and not self._audio.QMediaDevices.defaultAudioOutput().isNull():
            layout, samples = self._audio.QAudioFormat(), QBuffer()
            layout.setSampleRate(SAMPLE_RATE)
            layout.setChannelCount(1)
            layout.setSampleFormat(self._audio.QAudioFormat.SampleFormat.Int16)
            samples.setData(burst(priority).tobytes())
            samples.open(QBuffer.OpenModeFlag.ReadOnly)
            sink = self._audio.QAudioSink(layout)
            sink.start(samples)
            self._playing = (sink, samples)
            self._failed = sink.error().name not in ("NoError", "UnderrunError")
