"""Slow work, off the window's thread, with progress and a way to cancel."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future

from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QProgressDialog, QWidget

from app.window.widgets import label

type Progress = Callable[[float], None]  # takes the share done, and raises once the user has cancelled

logger = logging.getLogger(__name__)


class Job[T](QProgressDialog):
    """Never modal: alarms must stay within reach."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        work: Callable[[Progress], T],
        done: Callable[[T], object],
        failed: Callable[[str, BaseException], object],
        discard: Callable[[T], object] = lambda result: None,
    ) -> None:
        super().__init__(title, "Cancel", 0, 1000, parent)
        self.setLabel(label(title))
        self.setMinimumDuration(400)
        self.setAutoReset(False)
        self.setValue(0)
        self._title, self._done, self._failed, self._discard = title, done, failed, discard
        self._share, self._over = 0.0, False
        self._cancelled = threading.Event()
        self._future = Future[T]()
        self.canceled.connect(self._cancelled.set)
        self._thread = threading.Thread(target=self._run, args=[work], name=title)
        self._thread.start()
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._poll)
        self._timer.start(30)

    def drop(self) -> None:
        """Cancel, if it is not over."""
        self._cancelled.set()
        self._poll()

    def abandon(self) -> None:
        """Cancel, and wait for the work to let go."""
        self._cancelled.set()
        self._thread.join()
        self._poll()

    def _run(self, work: Callable[[Progress], T]) -> None:
        def progress(share: float) -> None:
            self._share = share
            if self._cancelled.is_set():
                raise CancelledError

        try:
            self._future.set_result(work(progress))
        except Exception as error:
            self._future.set_exception(error)

    def _poll(self) -> None:
        if not self._future.done():
            if not self._cancelled.is_set():
                self.setValue(int(999 * self._share))
            return
        if self._over:
            return
        self._over = True
        self._timer.stop()
        self.reset()
        self.hide()
        self.deleteLater()
        error = self._future.exception()
        if error is None:
            (self._discard if self._cancelled.is_set() else self._done)(self._future.result())
        elif not self._cancelled.is_set():
            if not isinstance(error, ValueError | OSError):
                logger.error("%s failed", self._title, exc_info=error)
            self._failed(f"{self._title} failed: {error}", error)
