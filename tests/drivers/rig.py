"""Every driver on a real pty or socket, with a device at the far end that a test can spoil, unplug and replace."""

import os
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from drivers.dialect import Request
from drivers.frames import Event
from drivers.sciospec.dialect import SciospecDialect
from drivers.serial_source import SerialSource
from drivers.wire.dialect import WireDialect
from simulator.devices import virtual_device
from tests.support import frames_in


@dataclass(frozen=True)
class Driver:
    device: str
    dialect: type
    rate: float | None
    checksum: bool = True


DRIVERS = [
    Driver("belt", WireDialect, 200),
    Driver("bench", WireDialect, None),
    Driver("sciospec", SciospecDialect, 36, False),
]
TRANSPORTS = ["pty", "socket"]


class Rig:
    """`spoil` turns whatever the device streams into what goes on the wire, in writes of at most `piece` bytes."""

    def __init__(self, driver, transport, folder):
        self.driver, self.transport = driver, transport
        self.device = virtual_device(driver.device, "", None, {})
        self.pace = 30 if driver.device == "bench" else 1  # its motor is slow, so its clock runs fast
        self.spoil, self.piece, self.stalled = lambda data: data, 1 << 20, False
        self._path, self._port, self._thread, self.source = folder / "port", 0, None, None
        self.plug_in()

    def connect(self, **options):
        self.source = SerialSource(self.url, Request(self.driver.rate), self.driver.dialect, **options)
        return self.source

    def plug_in(self):
        self._unplugged = threading.Event()
        if self.transport == "pty":
            import tty

            ends = os.openpty()
            tty.setraw(ends[1])
            self._path.symlink_to(os.ttyname(ends[1]))
            self.url = str(self._path)
        else:
            ends = socket.create_server(("127.0.0.1", self._port))
            self._port = ends.getsockname()[1]
            self.url = f"socket://127.0.0.1:{self._port}"
        self._thread = threading.Thread(target=self._serve, args=[ends])
        self._thread.start()

    def unplug(self):
        self._unplugged.set()
        self._thread.join()
        self._path.unlink(missing_ok=True)
        self.device.hang_up(self._now())

    def close(self):
        if self.source:
            self.source.close()
        self.unplug()

    def read_until(self, done, seconds=30):
        items, deadline = [], time.monotonic() + seconds
        while not done(items):
            assert time.monotonic() < deadline, f"it never happened: {self.source.health}"
            items += self.source.read()
        return items

    def frames(self, count):
        return frames_in(self.read_until(lambda items: len(frames_in(items)) >= count))

    def _now(self):
        return self.pace * time.monotonic()

    def _serve(self, ends):
        if self.transport == "pty":
            self._converse(ends[0])
            for end in ends:
                os.close(end)
            return
        with ends as listener:
            listener.settimeout(0.005)
            while not self._unplugged.is_set():
                with suppress(TimeoutError), listener.accept()[0] as host:
                    host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._converse(host.fileno())

    def _converse(self, handle):
        os.set_blocking(handle, False)
        outgoing = bytearray()
        with suppress(ConnectionError):
            while not self._unplugged.wait(0.001):
                with suppress(BlockingIOError):
                    if not (data := os.read(handle, 1 << 16)):
                        return
                    outgoing += b"".join(self.device.receive(data, self._now())) * (not self.stalled)
                due = self.device.poll(self._now())
                outgoing += b"" if self.stalled else b"".join(map(self.spoil, due))
                with suppress(BlockingIOError):
                    while outgoing:
                        del outgoing[: os.write(handle, outgoing[: self.piece])]


def kinds(items):
    return [item.kind for item in items if isinstance(item, Event)]


def assert_in_order(frames):
    assert (np.diff([frame.time_s for frame in frames]) > 0).all()
