"""Opens and closes sessions off the window's thread, and one after another, as a port opens only once."""

from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor

from PyQt6.QtWidgets import QWidget

from app.pipeline.display import Display
from app.pipeline.launch import Launch
from app.pipeline.session import Session
from app.window.jobs import Job, Progress


class Switchboard:
    def __init__(self, window: QWidget) -> None:
        self._window = window
        self._worker = ThreadPoolExecutor(1, "switchboard")
        self._opening: Job[Session] | None = None

    def open(
        self, launch: Launch, opened: Callable[[Session], object], failed: Callable[[str, BaseException], object]
    ) -> None:
        """The newest request wins over any that is still under way."""

        def start(progress: Progress) -> Session:
            progress(0)
            session = launch.start()
            try:
                progress(1)
            except CancelledError:
                session.close()
                raise
            return session

        if self._opening:
            self._opening.drop()
        self._opening = Job(
            self._window,
            f"Opening {launch.source}",
            lambda progress: self._worker.submit(start, progress).result(),
            opened,
            failed,
            self.close,
        )

    def close(self, part: Session | Display) -> None:
        self._worker.submit(part.close)

    def wait(self) -> None:
        self._worker.submit(lambda: None).result()
