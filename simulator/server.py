"""Serves a virtual device on loopback or a pty, in real time."""

import os
import select
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol, Self

_BUFFER = 1 << 22  # a device whose host does not read drops packets beyond this many bytes


class VirtualDevice(Protocol):
    """Bytes in, bytes out, on a clock that the caller supplies."""

    def receive(self, data: bytes, now: float) -> list[bytes]: ...

    def poll(self, now: float) -> list[bytes]:
        """What has fallen due."""

    def next_due(self) -> float: ...

    def hang_up(self, now: float) -> None: ...


class Server:
    """One host at a time. `url` is what that host opens."""

    def __init__(self, firmware: VirtualDevice, port: int | None = 0) -> None:
        """Port 0 is any free one, and None is a pty."""
        self.firmware = firmware
        self._stopping = threading.Event()
        self._listener: socket.socket | None = None
        if port is None:
            import tty

            self._pty = os.openpty()
            tty.setraw(self._pty[1])
            os.set_blocking(self._pty[0], False)
            self.url = os.ttyname(self._pty[1])
        else:
            self._listener = socket.create_server(("127.0.0.1", port))
            self.url = f"socket://127.0.0.1:{self._listener.getsockname()[1]}"
        self._thread = threading.Thread(target=self.serve, name="virtual device", daemon=True)

    def start(self) -> Self:
        self._thread.start()
        return self

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()

    def serve(self) -> None:
        if not self._listener:
            master = self._pty[0]
            self._converse(master, lambda size: os.read(master, size), lambda data: os.write(master, data))
            for end in self._pty:
                os.close(end)
            return
        with self._listener:
            while not self._stopping.is_set():
                if select.select([self._listener], [], [], 0.05)[0]:
                    with self._listener.accept()[0] as host, suppress(ConnectionError):
                        host.setblocking(False)
                        host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                        self._converse(host.fileno(), host.recv, host.send)
                    self.firmware.hang_up(time.monotonic())

    def _converse(self, handle: int, read: Callable[[int], bytes], write: Callable[[bytearray], int]) -> None:
        outgoing = bytearray()
        while not self._stopping.is_set():
            wait = min(0.05, max(0, self.firmware.next_due() - time.monotonic()))
            if select.select([handle], [handle] if outgoing else [], [], wait)[0]:
                if not (data := read(1 << 16)):
                    return
                outgoing += b"".join(self.firmware.receive(data, time.monotonic()))
            due = self.firmware.poll(time.monotonic())
            if len(outgoing) < _BUFFER:
                outgoing += b"".join(due)
            with suppress(BlockingIOError):
                while outgoing:
                    del outgoing[: write(outgoing)]
