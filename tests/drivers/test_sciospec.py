import struct
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.dialect import Corrupt, DeviceError, Request, Send
from drivers.sciospec.dialect import SciospecDialect
from drivers.sciospec.messages import Splitter, message
from drivers.serial_source import SerialSource
from drivers.timeline import Measurement
from simulator.devices import virtual_device
from simulator.server import Server
from tests.support import frames_in, wait_for

DONE = bytes.fromhex("18 01 83 18")


def started(answer=lambda command: DONE, rate=10, **settings):
    """A dialect that has set up a device which only acknowledges, and the commands that it sent."""
    dialect = SciospecDialect(Request(rate, settings={"skip": "0", **settings}))
    commands = [dialect.greet()]
    while sent := [each.data for each in dialect.receive(answer(commands[-1])) if isinstance(each, Send)]:
        commands += sent
    return dialect, [command.hex(" ").upper() for command in commands]


def frame(time_ms, row=0, groups=2):
    return [
        message(
            0xB4,
            struct.pack(">BBBHI32f", group, plus, plus % 32 + 1, row, time_ms % 2**32, *[plus / 100, group / 100] * 16),
        )
        for plus in range(1, 33)
        for group in range(1, groups + 1)
    ]


def measurements(dialect, *frames):
    return [each for each in dialect.receive(b"".join(map(b"".join, frames))) if isinstance(each, Measurement)]


def test_the_commands_are_the_published_bytes():
    _, commands = started(current_ma="1")
    assert commands[:11] == [
        "B4 01 00 B4",
        "D1 00 D1",
        "B0 01 01 B0",
        "B0 03 02 00 00 B0",
        "B0 09 05 3F 50 62 4D D2 F1 A9 FC B0",
        "B0 02 0D 01 B0",
        "B0 03 09 01 00 B0",
        "B0 03 08 01 01 B0",
        "B0 02 0C 01 B0",
        "B0 05 03 41 20 00 00 B0",
        "B0 0C 04 47 C3 50 00 47 C3 50 00 00 01 00 B0",
    ]
    assert commands[11] == "B0 03 06 01 02 B0"
    assert commands[42:] == ["B0 03 06 20 01 B0", "B2 02 01 01 B2", "B2 02 02 01 B2", "B2 02 03 01 B2", "B4 01 01 B4"]


def test_the_published_data_message_is_read():
    first = bytes.fromhex("B4 89 01 01 02 00 00 00 00 03 E8 3F 80 00 00 BF 00 00 00") + bytes(120) + b"\xb4"
    (found,) = measurements(started(range_v="5")[0], [first, *frame(1000)[1:]])
    assert found.device_time_us == 1_000_000
    assert found.readings[[0, 1, 16, 32, 1023]] == pytest.approx(
        [1 - 0.5j, 0, 0.01 + 0.02j, 0.02 + 0.01j, 0.32 + 0.02j]
    )
    assert np.isnan(measurements(started()[0], [first, *frame(1000)[1:]])[0].readings[0])  # at the ±1 V limit


def test_either_row_spare_groups_a_hold_up_and_a_wrapping_clock():
    held_up = frame(2**32 + 50)
    held_up.insert(9, bytes.fromhex("18 01 92 18"))
    found = measurements(started()[0], frame(-150, row=1), frame(-50, groups=4), held_up)
    assert np.diff([each.sequence for each in found]).tolist() == [1, 1]
    assert all(np.array_equal(each.readings, found[0].readings) for each in found)


@pytest.mark.parametrize("lost", [slice(0, 1), slice(20, 21), slice(63, 64), slice(10, 74), slice(0, 64)])
def test_lost_messages_never_shift_or_mix_frames(lost):
    damaged = frame(100) + frame(200)
    del damaged[lost]
    found = measurements(started()[0], frame(0), damaged, frame(300))
    assert [each.sequence for each in found] == ([1, 4] if lost.stop > 64 else [1, 3, 4])
    assert all(np.array_equal(each.readings, found[0].readings) for each in found)


@pytest.mark.parametrize(("steps_ms", "lost"), [([100, 200, 200, 300] * 10, 40), ([170] * 39 + [340], 1)])
def test_heavy_loss_is_counted_and_a_slow_device_is_not_taken_for_it(steps_ms, lost):
    found = measurements(started()[0], *map(frame, np.cumsum([100, *steps_ms[:12], *steps_ms]).tolist()))
    assert found[-1].sequence - found[12].sequence == len(steps_ms) + lost


def test_a_stream_that_is_already_running_is_not_taken_for_ours():
    old = b"".join(frame(5))
    dialect, commands = started(lambda command: old[70:] + old + DONE if command == b"\xb4\1\0\xb4" else DONE)
    assert commands[-1] == "B4 01 01 B4"
    assert [each.sequence for each in measurements(dialect, frame(0))] == [1]


def test_a_refused_setting_never_starts_the_current():
    with pytest.raises(DeviceError, match=r"refused the command b0 09 05.*not executed"):
        started(lambda command: bytes.fromhex("18 01 81 18") if command[:3] == b"\xb0\x09\x05" else DONE)


def test_the_current_is_low_by_default_and_bounded():
    assert struct.unpack(">d", bytes.fromhex(started()[1][4])[3:-1]) == (1e-4,)
    for settings in (
        {"current_ma": "6"},
        {"current_ma": "nan"},
        {"current_ma": "1", "frequency_khz": "10"},
        {"amps": "1"},
    ):
        with pytest.raises(ValueError, match="Sciospec setting"):
            started(**settings)


@given(st.binary(max_size=300), st.integers(1, 200))
def test_messages_are_found_again_after_any_garbage_and_any_split(garbage, size):
    stream, splitter = garbage + b"".join(frame(7)[:4]), Splitter()
    found = [each for start in range(0, len(stream), size) for each in splitter.feed(stream[start : start + size])]
    assert [each for each in found if not isinstance(each, Corrupt)][-3:] == [
        (0xB4, each[2:-1]) for each in frame(7)[1:4]
    ]


@given(st.lists(st.binary(max_size=20) | st.binary(min_size=137, max_size=137).map(lambda each: message(0xB4, each))))
def test_no_bytes_crash_either_end(pieces):
    assert not measurements(started()[0], pieces)
    answers = [answer for piece in pieces for answer in VIRTUAL.receive(piece, 0)]
    assert all(answer[-4:-2] == b"\x18\x01" for answer in answers)


VIRTUAL = virtual_device("sciospec", "", None, {})


@pytest.mark.filterwarnings("ignore")
def test_sciopy_gets_the_same_frame_from_the_virtual_device_as_our_driver(stack):
    from sciopy import EIT_16_32_64_128, EitMeasurementSetup

    server = stack.enter_context(closing(Server(virtual_device("sciospec", "", None, {"snr": 200}), None).start()))
    client = EIT_16_32_64_128(32)
    client.connect_device_FS(server.url, timeout=0.1)
    client.SetMeasurementSetup(EitMeasurementSetup(1, 32, 100_000, 10, 1e-4, inj_skip=4, gain=1, adc_range=1))
    theirs = np.asarray(client.StartStopMeasurement(timeout=1))
    client.disconnect_device()

    fresh = stack.enter_context(closing(Server(virtual_device("sciospec", "", None, {"snr": 200})).start()))
    source = stack.enter_context(closing(SerialSource(fresh.url, Request(10), SciospecDialect)))
    ours = wait_for(lambda: frames_in(source.read()))[0].readings
    assert theirs.shape == (1, 32, 32)
    assert theirs.ravel() == pytest.approx(ours, rel=1e-5, abs=1e-9)
