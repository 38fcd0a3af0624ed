"""The host's side: stop, identify, set up and start, each command only once the last has been acknowledged."""

from collections import deque

from drivers.dialect import Corrupt, DeviceError, Heard, Request, Send
from drivers.frames import Device
from drivers.sciospec.assembly import Assembly
from drivers.sciospec.messages import EXECUTED, HELD_UP, REFUSALS, Splitter, Tag
from drivers.sciospec.setup import IDENTIFY, START, STOP, USUAL_RATE, Setup
from drivers.settings import parse_settings

SIMULATED_MARK = b"SIM"  # starts the virtual device's serial number
_SERIAL_BYTES = 7
_SETUP_S = 0.6


class SciospecDialect:
    def __init__(self, request: Request) -> None:
        self._request, self._setup = request, parse_settings(Setup, request.settings, "Sciospec setting")
        self._rate = request.rate or min(USUAL_RATE, self._setup.max_rate)
        if self._rate > self._setup.max_rate:
            raise DeviceError(f"the device's highest rate is {self._setup.max_rate:.1f} frames/s")
        self.period_s = max(_SETUP_S, 1 / self._rate)  # until the first data
        self._splitter, self._assembly = Splitter(), Assembly(self._setup, self._rate)
        self._wiring = self._setup.wiring()
        self._commands: deque[bytes] = deque()  # the first awaits its acknowledgement
        self._serial = b""
        self._advancing = self._streaming = False

    def forget(self) -> None:
        self._commands.clear()

    def greet(self) -> bytes:
        advancing, self._advancing = self._advancing and self._commands, False
        return b"" if advancing else self._begin()  # a slow device is left to finish its setup

    def instruct(self, request: Request) -> bytes:
        before, self._request = self._request, request
        return b"" if request.running == before.running else self._begin()

    def receive(self, data: bytes) -> list[Heard]:
        heard: list[Heard] = []
        for found in self._splitter.feed(data, expect_info=IDENTIFY in self._commands and self._advancing):
            match found:
                case Corrupt():
                    heard += [found] * self._streaming
                case Tag.DATA, payload if self._streaming:
                    self.period_s = 1 / self._rate
                    heard += self._assembly.add(payload)
                case Tag.INFO, payload:
                    self._serial = payload[:_SERIAL_BYTES]
                case Tag.SYSTEM, payload if payload[0] in HELD_UP:
                    heard.append(Corrupt("the device could not send some of its data"))
                case Tag.SYSTEM, payload if self._commands and (payload[0] == EXECUTED or payload[0] in REFUSALS):
                    heard += self._advance(REFUSALS.get(payload[0]))
        return heard

    def _begin(self) -> bytes:
        self._commands = deque([STOP, IDENTIFY, *self._setup.commands(self._rate)] if self._request.running else [STOP])
        self._serial, self._streaming, self._advancing = b"", False, False
        self._splitter = Splitter()
        return STOP

    def _advance(self, refusal: str | None) -> list[Heard]:
        command, self._advancing = self._commands.popleft(), True
        if refusal and command not in (STOP, IDENTIFY):  # never start with settings other than those asked for
            self._commands.clear()
            raise DeviceError(f"the device refused the command {command.hex(' ')}: {refusal}")
        if self._commands and self._commands[0] == START:
            self._streaming = True
            self._assembly.restart()
        described: list[Heard] = [self._describe()] if command == IDENTIFY else []
        return [*described, Send(self._commands[0])] if self._commands else described

    def _describe(self) -> Device:
        return Device(
            kind="galvanic",
            readings=len(self._wiring.channels),
            name="Sciospec EIT32",
            serial=self._serial.hex(),
            max_rate=self._setup.max_rate,
            simulated=self._serial.startswith(SIMULATED_MARK),
            wiring=self._wiring,
        )
