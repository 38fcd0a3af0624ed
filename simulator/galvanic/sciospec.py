"""A virtual Sciospec EIT32, byte by byte. It shares no parsing with the driver, so that each checks the other."""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from drivers.sciospec.dialect import SIMULATED_MARK
from models.profiles.galvanic import GalvanicProfile
from simulator.belt.scenarios import SCENARIOS
from simulator.belt.script import Script
from simulator.firmware import find_scenario
from simulator.galvanic.patient import GalvanicPatient

_EXECUTED, _REFUSED, _UNKNOWN, _BAD_FRAMING, _TIMED_OUT = 0x83, 0x81, 0x82, 0x01, 0x02
_PATIENCE_S = 0.2  # for the rest of a command
_CHANNELS = 32
# Each option of the setup: its layout, and whether its values will do.
_OPTIONS: dict[int, tuple[str, Callable[..., bool]]] = {
    0x02: ("H", lambda frames: True),
    0x03: ("f", lambda rate: 0 < rate <= 100),
    0x04: ("ffHB", lambda low, high, count, scale: 100 <= low <= high <= 1e6 and 1 <= count <= 128 and scale < 2),
    0x05: ("d", lambda amperes: 1e-7 <= amperes <= 0.01),
    0x06: ("BB", lambda plus, minus: plus != minus and 1 <= min(plus, minus) <= max(plus, minus) <= _CHANNELS),
    0x08: ("BB", lambda mode, boundary: mode == 1 and boundary in (1, 2)),  # only single-ended is simulated
    0x09: ("BB", lambda one, gain: one == 1 and gain < 4),
    0x0C: ("B", lambda switch: switch in (1, 2)),
    0x0D: ("B", lambda limit: limit in (1, 2, 3)),
}


def _message(tag: int, payload: bytes) -> bytes:
    return bytes([tag, len(payload)]) + payload + bytes([tag])


@dataclass
class Quirks:
    """Where the published drivers disagree about the real device."""

    first_row: int = 1
    groups: int = 4  # of 16 channels, whatever the number of electrodes
    clock_ms: float = 0


@dataclass
class _Setup:
    options: dict[int, tuple] = field(
        default_factory=lambda: {
            0x02: (0,),
            0x03: (10,),
            0x04: (1e5, 1e5, 1, 0),
            0x05: (1e-3,),
            0x09: (1, 0),
            0x0D: (1,),
        }
    )
    injections: list[tuple[int, int]] = field(default_factory=list)


class VirtualSciospec:
    def __init__(self, profile: GalvanicProfile, scenario: str = "", seed: int = 0, snr_db: float = 50) -> None:
        self.quirks, self.setup = Quirks(), _Setup()
        self._serial = SIMULATED_MARK + (seed % 2**32).to_bytes(4)
        self._profile, self._seed, self._snr_db = profile, seed, snr_db
        self._scenario = SCENARIOS[find_scenario(scenario or "healthy", SCENARIOS)]
        self._scripts: dict[int, Script] = {}  # by the number of electrodes in use
        self._script(_CHANNELS)  # its first solve would hold up the first frame
        self._fields = {1: False, 2: False, 3: False}
        self._pending, self._pending_since = b"", 0.0
        self._due, self._frames_left = math.inf, math.inf

    @property
    def measuring(self) -> bool:
        return self._due < math.inf

    def receive(self, data: bytes, now: float) -> list[bytes]:
        answers = []
        if self._pending and now - self._pending_since > _PATIENCE_S:
            answers, self._pending = [_message(0x18, bytes([_TIMED_OUT]))], b""
        self._pending, self._pending_since = self._pending + data, now
        while len(self._pending) >= 3 and len(self._pending) >= (size := self._pending[1] + 3):
            command, self._pending = self._pending[:size], self._pending[size:]
            reply, code = (
                self._obey(command[0], command[2:-1], now) if command[0] == command[-1] else (b"", _BAD_FRAMING)
            )
            answers.append(reply + _message(0x18, bytes([code])))
        return answers

    def hang_up(self, now: float) -> None:
        """A real device does not notice, and goes on measuring."""
        self._pending = b""

    def next_due(self) -> float:
        return self._due

    def poll(self, now: float) -> list[bytes]:
        """The bytes of each frame that has fallen due."""
        frames = []
        self._due = max(self._due, now - 1)
        while self._due <= now:
            period_s = max(1 / self.setup.options[0x03][0], len(self.setup.injections) * self._injection_s())
            if (resistance := self._script(self._electrodes()).advance(period_s)) is not None:
                frames.append(self._frame(resistance))
            self.quirks.clock_ms += 1000 * period_s
            self._frames_left -= 1
            self._due += period_s if self._frames_left else math.inf
        return frames

    def _obey(self, tag: int, payload: bytes, now: float) -> tuple[bytes, int]:
        match tag, *payload:
            case (0xB0, 0x01) | (0xA1,):
                self.setup, self._due = _Setup(), math.inf
            case 0xB0, option, *_ if option in _OPTIONS:
                return b"", _EXECUTED if not self.measuring and self._set(option, payload[1:]) else _REFUSED
            case 0xB1, 0x06:
                return _message(tag, payload + bytes(np.ravel(self.setup.injections).tolist())), _EXECUTED
            case 0xB1, option if option in self.setup.options:
                return _message(
                    tag, payload + struct.pack(f">{_OPTIONS[option][0]}", *self.setup.options[option])
                ), _EXECUTED
            case 0xB2, which, on if which in self._fields:
                self._fields[which] = bool(on)
            case 0xB3, which if which in self._fields:
                return _message(tag, bytes([which, self._fields[which]])), _EXECUTED
            case 0xB4, 0x00:
                self._due = math.inf
            case 0xB4, 0x01:
                if not self.setup.injections:
                    return b"", _REFUSED
                self._script(self._electrodes())
                self._due, self._frames_left = now, self.setup.options[0x02][0] or math.inf
            case (0xD1,):
                return _message(tag, self._serial), _EXECUTED
            case _:
                return b"", _UNKNOWN
        return b"", _EXECUTED

    def _set(self, option: int, value: bytes) -> bool:
        layout, allowed = _OPTIONS[option]
        layout = ">f" if option == 0x05 and len(value) == 4 else f">{layout}"
        if len(value) != struct.calcsize(layout) or not allowed(*(values := struct.unpack(layout, value))):
            return False
        if option == 0x06:
            self.setup.injections.append(values)
        self.setup.options[option] = values
        return True

    def _electrodes(self) -> int:
        return 16 if np.max(self.setup.injections) <= 16 else _CHANNELS

    def _injection_s(self) -> float:
        lowest, _, count, _ = self.setup.options[0x04]
        return 651e-6 + 42e-6 * (count - 1) + count * max(208e-6, 1 / lowest)

    def _script(self, count: int) -> Script:
        if count not in self._scripts:
            profile = self._profile.model_copy(
                update={"electrodes": self._profile.electrodes.model_copy(update={"count": count})}
            )
            self._scripts[count] = Script(GalvanicPatient(profile, self._seed, self._snr_db), self._scenario)
        return self._scripts[count]

    def _frame(self, resistance: np.ndarray) -> bytes:
        options, quirks = self.setup.options, self.quirks
        plus, minus = np.array(self.setup.injections).T - 1
        against_mean = np.nan_to_num(resistance[:, plus] - resistance[:, minus]).T
        volts = np.zeros((len(plus), 16 * max(2, quirks.groups)), ">c8")
        against_sink = against_mean - against_mean[np.arange(len(plus)), minus, None]
        volts[:, : len(resistance)] = against_sink * options[0x05][0] * 10 ** options[0x09][1] * np.exp(-0.1j)
        limit = (1, 5, 10)[options[0x0D][0] - 1]
        groups = volts.view(">f4").clip(-limit, limit).astype(">f4").reshape(len(plus), -1, 32)
        messages = []
        for index, pair in enumerate(self.setup.injections):
            time_ms = round(quirks.clock_ms + 1000 * index * self._injection_s()) % 2**32
            for row in range(quirks.first_row, quirks.first_row + options[0x04][2]):
                parts = bytes(pair), row.to_bytes(2), time_ms.to_bytes(4)
                head = b"".join(part for part, on in zip(parts, self._fields.values(), strict=True) if on)
                messages += [
                    _message(0xB4, bytes([group + 1]) + head + groups[index, group].tobytes())
                    for group in range(quirks.groups)
                ]
        return b"".join(messages)
