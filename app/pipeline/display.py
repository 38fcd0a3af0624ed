"""Images by the methods chosen for display. A slow method skips frames here, and holds up nothing else."""

import logging
import threading
from dataclasses import replace

from app.instruments.interface import Images, Result
from app.pipeline.session import Session
from drivers.frames import Frame

logger = logging.getLogger(__name__)


class Display:
    def __init__(self, session: Session) -> None:
        self._session, self._instrument = session, session.instrument
        self.methods = [session.instrument.chosen_method]
        self.failures: dict[str, str] = {}
        self._results: dict[str, Result] = {}
        self._reference: Frame | None = None
        self._wants_reference = session.source.device.wiring is None  # a galvanic image is a change already
        self._reference_images: dict[str, Images] = {
            method: {} for method in session.instrument.methods if not self._wants_reference
        }
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="display", daemon=True)
        self._thread.start()

    def choose(self, methods: list[str]) -> None:
        self._results = {
            method: self._results[method] for method in self.methods if method in methods and method in self._results
        }
        self.methods = methods

    def result(self, method: str) -> Result | None:
        return (
            self._session.analysis.watcher.latest
            if method == self._instrument.default_method
            else self._results.get(method)
        )

    def reference(self, method: str) -> Images | None:
        """The images of the reference frame: the first good one, or the one at `set_reference`.

        Empty while a device that images changes goes by its own reference.
        """
        return self._reference_images.get(method)

    def set_reference(self) -> None:
        self._wants_reference = True

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._closing.wait(0.012):
            if not (latest := self._session.analysis.watcher.latest):
                continue
            if self._wants_reference and not latest.doubt:
                self._reference, self._reference_images, self._wants_reference = latest.frame, {}, False
            for method in set(self.methods) - self.failures.keys():
                try:
                    self._update(method, latest)
                except Exception as error:
                    logger.exception("Method %s failed", method)
                    self.failures[method] = f"{method} failed: {error}"

    def _update(self, method: str, latest: Result) -> None:
        shown = self.result(method)
        if method != self._instrument.default_method and (not shown or shown.frame is not latest.frame):
            result = replace(latest, images=self._instrument.reconstruct([latest.frame], method))
            self._results = {
                name: each for name, each in (self._results | {method: result}).items() if name in self.methods
            }
        if (reference := self._reference) and method not in self._reference_images:
            self._reference_images[method] = self._instrument.reconstruct([reference], method)
