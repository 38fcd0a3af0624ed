import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.dialect import Corrupt, DeviceError, Request, Send
from drivers.frames import Device, Event, LinkHealth
from drivers.timeline import Measurement, Timeline
from drivers.wire.belt import frame_packet
from drivers.wire.dialect import WireDialect
from drivers.wire.packets import FLOAT, LARGEST_PACKET, POSITION_HEAD, Deframer, Packet, Type, reply

packets = st.builds(Packet, st.integers(0, 255), st.binary(max_size=600))
DESCRIPTION = Packet(Type.DESCRIPTION, b'{"kind":"belt","readings":2}')


def greeted(request=Request(), **description):  # noqa: B008
    dialect = WireDialect(request)
    _, sent = dialect.receive(Packet(Type.DESCRIPTION, Device(**description).model_dump_json().encode()).encode())
    return dialect, Deframer().feed(sent.data)


def test_the_manual_s_example_bytes_are_the_real_ones():
    page = (Path(__file__).parents[2] / "docs" / "wire-protocol.md").read_text("utf-8")
    examples = [bytes.fromhex(each) for each in re.findall(r"`((?:[0-9a-f]{2} )+00)` \|$", page, re.MULTILINE)]
    frame = frame_packet(7, 70_000, np.array([1 - 0.5j, 0.25j]), [])
    expected = Packet(Type.HELLO), DESCRIPTION, Packet(Type.START, FLOAT.pack(100)), reply(Type.START), frame
    assert examples == [packet.encode() for packet in (*expected, Packet(Type.STOP))]


@given(st.lists(st.tuples(st.binary(max_size=40), packets), max_size=8), st.integers(1, 300))
def test_packets_survive_garbage_between_them_and_any_split(parts, size):
    stream = b"".join(garbage + b"\0" + packet.encode() for garbage, packet in parts)
    deframer = Deframer()
    found = [each for start in range(0, len(stream), size) for each in deframer.feed(stream[start : start + size])]
    assert [each for each in found if isinstance(each, Packet)] == [packet for _, packet in parts]


@given(packets, st.integers(0))
def test_no_flipped_bit_gets_through(packet, where):
    wire = bytearray(packet.encode())
    wire[where // 8 % (len(wire) - 1)] ^= 1 << where % 8
    assert not any(isinstance(each, Packet) for each in Deframer().feed(bytes(wire)))


@given(
    st.sampled_from([Type.FRAME, Type.STATUS, Type.POSITION]),
    st.binary(max_size=150),
    st.sampled_from(["belt", "bench"]),
)
def test_a_well_framed_packet_of_the_wrong_size_is_never_a_frame(kind, payload, device):
    dialect, _ = greeted(kind=device, readings=240)
    assert not any(isinstance(each, Measurement) for each in dialect.receive(Packet(kind, payload).encode()))


def test_a_stream_without_delimiters_is_not_hoarded():
    dialect, _ = greeted(kind="belt", readings=2)
    assert isinstance(dialect.receive(b"\1" * (LARGEST_PACKET + 1))[0], Corrupt)


def test_a_slow_uart_is_asked_for_a_rate_that_fits():
    _, (start,) = greeted(Request(baud=115_200), kind="belt", readings=992)
    assert 1 < FLOAT.unpack(start.payload)[0] < 11_520 / 7950


@pytest.mark.parametrize(
    ("packet", "cause"),
    [
        (Packet(Type.DESCRIPTION, b"{}", version=2), "version 2"),
        (Packet(Type.DESCRIPTION, b'{"kind":"belt"}'), "readings"),
        (reply(Type.START, "too hot"), "too hot"),
    ],
)
def test_an_unusable_answer_names_its_cause(packet, cause):
    with pytest.raises(DeviceError, match=cause):
        WireDialect(Request()).receive(packet.encode())


def test_the_smallest_description_starts_a_stream():
    assert WireDialect(Request()).receive(DESCRIPTION.encode())[1] == Send(Packet(Type.START, FLOAT.pack(100)).encode())


def test_positions_of_different_scans_never_make_one():
    dialect, _ = greeted(kind="bench", readings=240)

    def send(scan, positions):
        rows = (
            POSITION_HEAD.pack(scan, 0, 20, 50, 50, each) + np.full(15, each, "<c8").tobytes() for each in positions
        )
        return dialect.receive(b"".join(Packet(Type.POSITION, row).encode() for row in rows))

    assert send(1, range(9)) == send(2, range(9, 16)) == []
    (scan,) = send(3, range(16))
    assert scan.readings.tolist() == np.repeat(np.arange(16), 15).tolist()


def test_time_rises_through_wraps_jumps_and_restarts():
    timeline = Timeline(health := LinkHealth())

    def place(sequence, time_us):
        return timeline.place(Measurement(sequence, time_us, np.zeros(1)))

    place(2**32 - 1, 2**32 - 4000)
    assert place(0, 6000)[0].time_s == 0.01
    assert place(0, 6000) == []
    assert place(3, 36_000)[0] == Event(0.01, "gap", {"frames": 2, "seconds": 0.03})
    jump, after_jump = place(4, 900_000_000)
    timeline.interrupted = True
    restart, after_restart = place(0, 0)
    assert (jump.kind, restart.kind) == ("restart", "restart")
    assert 0.04 < after_jump.time_s < after_restart.time_s < 5
    assert (health.frames, health.lost, health.repeated) == (5, 2, 1)
