"""A span of a file, worked through at full speed."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import batched, islice, takewhile
from pathlib import Path
from typing import Any

from app.instruments import instrument_for
from app.instruments.interface import Options
from app.pipeline.analysis import BATCH, Analysis
from drivers.files import frames_at, open_file
from drivers.frames import Frame, Item


class Excerpt(AbstractContextManager["Excerpt"]):
    def __init__(
        self,
        path: Path,
        options: Options,
        progress: Callable[[float], None] = lambda share: None,
        start_s: float = 0,
        end_s: float = math.inf,
    ) -> None:
        """The span includes its start and not its end. `progress` may raise, to cancel."""
        if end_s <= start_s:
            raise ValueError("the end must come after the start")
        self.path = path
        self.options = options
        self.start_s = start_s
        self.end_s = end_s
        self._progress = progress
        self.source = open_file(path, options.hints)
        try:
            self.instrument = instrument_for(self.source, options)
        except BaseException:
            self.source.close()
            raise

    def __exit__(self, *details: object) -> None:
        self.source.close()

    def batches(self, every: int = 1, size: int = BATCH) -> Iterator[list[Frame]]:
        frames = (item for items in self._read(self.start_s, size) for item in items if isinstance(item, Frame))
        empty = True
        for batch in batched(islice(frames, 0, None, every), size, strict=False):
            empty = False
            yield list(batch)
        if empty:
            raise self.empty()

    def frames_at(self, times: list[float]) -> Iterator[Frame]:
        done = 0
        for done, frame in enumerate(
            takewhile(lambda frame: frame.time_s < self.end_s, frames_at(self.source, times)), 1
        ):
            yield frame
            self._progress(done / len(times))
        if not done:
            raise self.empty()

    def empty(self) -> ValueError:
        return ValueError(f"{self.path} has no frames in that span; its last is at {self.source.duration_s:g} s")

    def analyse(self, limits: dict[str, Any], prepare: Callable[[Analysis], None] = lambda analysis: None) -> Analysis:
        """From the first frame, whatever the span's start: measures and alarms depend on what went before."""
        analysis = Analysis(self.instrument, self.source.setup, limits)
        prepare(analysis)
        for items in self._read(0, 4 * BATCH):
            analysis.feed(items)
        return analysis

    def lost_frames(self) -> int:
        return sum(event.detail["frames"] for event in self.source.events if event.kind == "gap")

    def warnings(self) -> list[str]:
        recorded, used = (setup.get("network") for setup in (self.source.setup, self.instrument.setup()))
        damaged = self.source.health.corrupt
        return [
            self.instrument.notice,
            (f"{damaged} damaged frames were skipped" if damaged else ""),
            (
                "the recording was made with another network"
                if recorded and used and recorded["sha256"] != used["sha256"]
                else ""
            ),
        ]

    def _read(self, start_s: float, size: int) -> Iterator[list[Item]]:
        self.source.seek(start_s)
        self.source.health.corrupt = 0
        length = max(1e-9, min(self.end_s, self.source.duration_s) - start_s)
        while (items := self.source.read(size)) is not None:
            yield [item for item in items if item.time_s < self.end_s]
            reached = max((item.time_s for item in items if isinstance(item, Frame)), default=start_s)
            self._progress(min(1, (reached - start_s) / length))
            if reached >= self.end_s:
                break
