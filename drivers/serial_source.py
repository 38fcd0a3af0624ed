"""Frames from a device on a serial port or pyserial URL. It watches for silence, and reconnects."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue
from typing import Any

from drivers.dialect import Corrupt, DeviceError, Dialect, Heard, Request, Send, Status
from drivers.frames import Device, Event, Item, LinkHealth
from drivers.link import Link
from drivers.timeline import Measurement, Timeline
from drivers.wire.dialect import WireDialect

SILENCE_S = 0.7
_GREETING_S = 0.5
_POLL_S = 0.002


class SerialSource:
    device: Device

    def __init__(
        self,
        url: str,
        request: Request = Request(),  # noqa: B008  (frozen)
        dialect: Callable[[Request], Dialect] = WireDialect,
        patience_s: float = 4,
    ) -> None:
        """Raises `DeviceError` unless a device describes itself within `patience_s`."""
        self.url, self.request = url, request
        self.health, self.status = LinkHealth(), Status("")
        self.setup: dict[str, Any] = {}
        self._dialect = dialect(request)
        self._timeline = Timeline(self.health)
        self._requests: SimpleQueue[Request] = SimpleQueue()
        self._link = Link(url, request.baud)
        self._accepted = self._silent = self._replugged = False
        self._heard = self._greet_at = 0.0
        self._items: list[Item] = []
        self._await_description(patience_s)

    def ask(self, **changes: Any) -> None:
        """Change the request, from any thread."""
        self.request = replace(self.request, **changes)
        self._requests.put(self.request)

    def read(self) -> list[Item]:
        self._heard = self._heard or time.monotonic()  # a silence counts from when someone began to listen
        try:
            self._exchange()
        except DeviceError as error:
            self.health.problem = str(error)
        items, self._items = self._items, []
        if not self._silent and time.monotonic() - self._heard > max(SILENCE_S, 2.5 * self._dialect.period_s):
            self._silent = self._timeline.interrupted = True
            self.health.problem = self.health.problem or "the device is silent"
            items.append(Event(self._timeline.now(), "silence", {"cause": self.health.problem}))
        return items

    def now(self) -> float:
        return self._timeline.now()

    def close(self) -> None:
        with suppress(DeviceError):
            self._link.write(self._dialect.instruct(replace(self.request, running=False)))
        self._link.close()

    def _await_description(self, patience_s: float) -> None:
        deadline = time.monotonic() + patience_s
        try:
            while not self._accepted:
                self._exchange()
                if not self._accepted and time.monotonic() > deadline:
                    advice = f"no device answered on {self.url}; `ringscope probe` shows what it sends"
                    raise DeviceError(self._link.problem or advice)
        except BaseException:
            self.close()
            raise
        self._heard, self.health.problem = 0, ""

    def _exchange(self) -> None:
        link, dialect = self._link, self._dialect
        if link.reconnect():
            self._accepted, self._greet_at = False, 0  # whatever is there now must describe itself first
            self._timeline.interrupted = self._replugged = hasattr(self, "device")
            dialect.forget()
        while not self._requests.empty():
            link.write(dialect.instruct(self._requests.get()))
        if link.up and (self._silent or not self._accepted) and time.monotonic() >= self._greet_at:
            self._greet_at = time.monotonic() + max(_GREETING_S, 3 * dialect.period_s)
            link.write(dialect.greet())
        data = link.read()
        self.health.problem = link.problem or self.health.problem
        for heard in dialect.receive(data) if data else ():
            self._hear(heard)
        if not data:
            time.sleep(_POLL_S)

    def _hear(self, heard: Heard) -> None:
        match heard:
            case Device():
                self._accept(heard)
            case Send(data):
                self._link.write(data)
            case Corrupt():
                self.health.corrupt += self._accepted
            case Status() if self._accepted:
                self._revive()
                if heard.state != self.status.state:
                    self._items.append(Event(self.now(), "status", {"state": heard.state}))
                self.status = heard
            case Measurement() if self._accepted and (placed := self._timeline.place(heard)):
                self._revive()
                self._items += placed

    def _accept(self, device: Device) -> None:
        first = getattr(self, "device", device)
        self._accepted = device == first.model_copy(update={"scenario": device.scenario})
        if not self._accepted:
            raise DeviceError(f"another device answered: {device.name} {device.serial}")
        self.device = first

    def _revive(self) -> None:
        if self._silent:
            self._items.append(Event(self.now(), "resumed"))
        self.health.reconnections += self._silent or self._replugged
        self._heard, self.health.problem = time.monotonic(), ""
        self._silent = self._replugged = False
