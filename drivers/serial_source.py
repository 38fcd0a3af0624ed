"""Frames from a device on a serial port or pyserial URL. It watches for silence, and reconnects."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue
from typing import Any

import serial

from drivers.dialect import Corrupt, DeviceError, Dialect, Request, Send, Status
from drivers.frames import Device, Event, Item, LinkHealth
from drivers.ports import open_port
from drivers.timeline import Measurement, Timeline
from drivers.wire.dialect import WireDialect

SILENCE_S = 0.7
_RETRY_S = 0.5
_POLL_S = 0.002
_LARGEST_READ = 1 << 18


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
        self.last_damage = ""
        self.setup: dict[str, Any] = {}
        self._dialect = dialect(request)
        self._timeline = Timeline(self.health)
        self._requests: SimpleQueue[Request] = SimpleQueue()
        self._port: serial.SerialBase | None = None if "://" in url else open_port(url, request.baud)
        self._accepted = self._silent = self._replugged = False
        self._heard, self._retry_at = time.monotonic(), 0.0
        self._early: list[Item] = []
        self._await_description(patience_s)

    def ask(self, **changes: Any) -> None:
        """Change the request, from any thread."""
        self.request = replace(self.request, **changes)
        self._requests.put(self.request)

    def read(self) -> list[Item]:
        items, self._early = self._early, []
        try:
            items += self._exchange()
        except DeviceError as error:
            self.health.problem = str(error)
        if not self._silent and time.monotonic() - self._heard > max(SILENCE_S, 2.5 * self._dialect.period_s):
            self._silent = self._timeline.interrupted = True
            self.health.problem = self.health.problem or "the device is silent"
            items.append(Event(self._timeline.now(), "silence", {"cause": self.health.problem}))
        return items

    def now(self) -> float:
        return self._timeline.now()

    def close(self) -> None:
        with suppress(DeviceError):
            self._write(self._dialect.instruct(replace(self.request, running=False)))
        self._drop_port()

    def _await_description(self, patience_s: float) -> None:
        deadline = time.monotonic() + patience_s
        while not self._accepted:
            try:
                self._early = self._exchange()
            except DeviceError as error:
                self.health.problem = str(error)
                if self._port:  # it answered, and the answer will not do
                    deadline = 0
            if not self._accepted and time.monotonic() > deadline:
                self._drop_port()
                advice = f"no device answered on {self.url}; `ringscope probe` shows what it sends"
                raise DeviceError(self.health.problem or advice)
        self._heard, self.health.problem = time.monotonic(), ""

    def _exchange(self) -> list[Item]:
        while not self._requests.empty():
            self._write(self._dialect.instruct(self._requests.get()))
        if (self._silent or not self._accepted or not self._port) and time.monotonic() >= self._retry_at:
            self._retry_at = time.monotonic() + max(_RETRY_S, 3 * self._dialect.period_s)
            if not self._port:
                self._accepted = False  # whatever is there now must describe itself before its frames count
                self._timeline.interrupted = self._replugged = hasattr(self, "device")
                self._port = open_port(self.url, self.request.baud)
            self._write(self._dialect.greet())
        items: list[Item] = []
        for heard in self._dialect.receive(self._drain()):
            match heard:
                case Device():
                    self._accept(heard)
                case Send(data) if self._accepted:
                    self._write(data)
                case Corrupt(cause):
                    self.health.corrupt += self._accepted
                    self.last_damage = cause
                case Status() if self._accepted:
                    items += self._revive()
                    if heard.state != self.status.state:
                        items.append(Event(self.now(), "status", {"state": heard.state}))
                    self.status = heard
                case Measurement() if self._accepted and (placed := self._timeline.place(heard)):
                    items += self._revive() + placed
        return items

    def _accept(self, device: Device) -> None:
        first = getattr(self, "device", device)
        self._accepted = device == first.model_copy(update={"scenario": device.scenario})
        if not self._accepted:
            raise DeviceError(f"another device answered: {device.name} {device.serial}")
        self.device = first

    def _revive(self) -> list[Item]:
        was_silent, self._silent = self._silent, False
        self.health.reconnections += was_silent or self._replugged
        self._heard = time.monotonic()
        self.health.problem = ""
        self._replugged = False
        return [Event(self.now(), "resumed")] if was_silent else []

    def _drain(self) -> bytes:
        data = bytearray()
        try:
            while self._port and len(data) < _LARGEST_READ and (chunk := self._port.read(1 << 16)):
                data += chunk
        except Exception:  # unplugging raises SerialException, OSError or termios.error
            self._unplugged()
        if not data:
            time.sleep(_POLL_S)
        return bytes(data)

    def _write(self, data: bytes) -> None:
        try:
            if self._port:
                self._port.write(data)
        except serial.SerialTimeoutException:
            pass  # a device that does not listen is asked again
        except Exception:
            self._unplugged()

    def _unplugged(self) -> None:
        self.health.problem = "the device was unplugged"
        self._drop_port()

    def _drop_port(self) -> None:
        port, self._port = self._port, None
        if port:
            with suppress(Exception):
                port.close()
