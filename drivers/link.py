"""A port that may come and go. No call waits for it, so the watchdog is never held up."""

import threading
import time
from concurrent.futures import Future
from contextlib import suppress

import serial

from drivers.dialect import DeviceError
from drivers.ports import open_port

_LARGEST_READ = 1 << 18
_FIRST_RETRY_S, _LAST_RETRY_S = 0.01, 0.5


class Link:
    def __init__(self, url: str, baud: int | None) -> None:
        """A serial port must open now; a server may yet come."""
        self._url, self._baud = url, baud
        self._port: serial.SerialBase | None = None
        self._opening: Future[serial.SerialBase] | None = None
        self._retry_s, self._retry_at = _FIRST_RETRY_S, 0.0
        self.problem = ""  # why there is no port
        if "://" not in url:
            self._opening = Future()
            self._opening.set_result(open_port(url, baud))

    @property
    def up(self) -> bool:
        return self._port is not None

    def reconnect(self) -> bool:
        """Call often. True once for each time that the port has opened."""
        if self._opening and self._opening.done():
            opening, self._opening = self._opening, None
            if not (error := opening.exception()):
                self._port, self.problem = opening.result(), ""
                return True
            self._back_off(self.problem or str(error))
        elif not self._port and not self._opening and time.monotonic() >= self._retry_at:
            self._opening = Future()
            threading.Thread(target=self._open, args=[self._opening], name="opening port", daemon=True).start()
        return False

    def read(self) -> bytes:
        data = bytearray()
        try:
            while self._port and len(data) < _LARGEST_READ and (chunk := self._port.read(1 << 16)):
                data += chunk
                self._retry_s = _FIRST_RETRY_S
        except Exception:  # unplugging raises SerialException, OSError or termios.error
            self._unplugged()
        return bytes(data)

    def write(self, data: bytes) -> None:
        try:
            if self._port and data:
                self._port.write(data)
        except serial.SerialTimeoutException:
            pass  # a device that does not listen is asked again
        except Exception:
            self._unplugged()

    def close(self) -> None:
        port, self._port = self._port, None
        if self._opening:
            self._opening.add_done_callback(lambda opening: None if opening.exception() else _close(opening.result()))
            self._opening = None
        if port and "://" in self._url:  # pyserial sleeps for 0.3 s after it has closed a socket
            threading.Thread(target=_close, args=[port], name="closing port", daemon=True).start()
        elif port:
            _close(port)

    def _open(self, opening: Future[serial.SerialBase]) -> None:
        try:
            opening.set_result(open_port(self._url, self._baud))
        except DeviceError as error:
            opening.set_exception(error)

    def _unplugged(self) -> None:
        self.close()
        self._back_off("the device was unplugged")

    def _back_off(self, problem: str) -> None:
        self.problem, self._retry_at = problem, time.monotonic() + self._retry_s
        self._retry_s = min(2 * self._retry_s, _LAST_RETRY_S)


def _close(port: serial.SerialBase) -> None:
    with suppress(Exception):
        port.close()
