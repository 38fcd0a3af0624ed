from contextlib import closing

import pytest

from drivers.dialect import Request
from drivers.serial_source import SerialSource
from drivers.wire.probe import probe
from simulator.devices import virtual_device
from simulator.server import Server
from tests.drivers.rig import kinds
from tests.support import frames_in, wait_for


def serve(stack, kind="belt", scenario="", port=None, spoil=None, **options):
    """`spoil` turns the nth packet that the device streams into what goes on the wire."""
    device = virtual_device(kind, scenario, None, options)
    if spoil:
        poll, numbers = device.poll, iter(range(10**9))
        device.poll = lambda now: [spoil(next(numbers), packet) for packet in poll(now)]
    return stack.enter_context(closing(Server(device, port).start()))


def read_until(source, done):
    items = []
    wait_for(lambda: items.extend(source.read()) or done(items))
    return items


@pytest.mark.parametrize("port", [None, 0], ids=["pty", "socket"])
def test_every_loss_is_counted_and_no_bad_frame_is_delivered(stack, port):
    def spoil(number, packet):
        flipped = packet[:99] + bytes([packet[99] % 255 + 1]) + packet[100:]
        return {5: flipped, 10: b"", 15: packet * 2, 20: b"noise\0" + packet, 25: packet[:4000]}.get(number, packet)

    source = stack.enter_context(closing(SerialSource(serve(stack, port=port, spoil=spoil).url)))
    frames = frames_in(read_until(source, lambda items: len(frames_in(items)) >= 40))[:40]
    assert [frame.sequence for frame in frames] == [each for each in range(44) if each not in (5, 10, 25, 26)]
    assert [frame.time_s for frame in frames] == pytest.approx([frame.sequence / 100 for frame in frames])
    assert (source.health.lost, source.health.corrupt, source.health.repeated) == (4, 3, 1)


def test_an_unplugged_device_is_noticed_and_found_again(stack):
    first = serve(stack, port=0)
    source = stack.enter_context(closing(SerialSource(first.url)))
    before = read_until(source, frames_in)
    first.close()
    before += read_until(source, lambda items: "silence" in kinds(items))
    assert source.health.problem
    serve(stack, port=int(first.url.rpartition(":")[2]))
    after = read_until(source, frames_in)
    assert kinds(after)[0] == "resumed"
    assert frames_in(after)[0].time_s > before[-1].time_s > frames_in(before)[-1].time_s
    assert source.health.reconnections == 1


def test_the_bench_scans_once_at_the_frequency_asked_for_and_can_be_aborted(stack):
    source = stack.enter_context(
        closing(SerialSource(serve(stack, "bench").url, Request(continuous=False, frequency_mhz=70)))
    )
    (scan,) = frames_in(read_until(source, lambda items: frames_in(items) and source.status.state == "idle"))
    assert scan.auxiliary == {"frequency_mhz": 70, "diameter_mm": 50, "height_mm": 50}
    source.ask(continuous=True)
    items = read_until(source, lambda items: source.status.state == "scanning" and source.status.progress > 0.1)
    source.ask(running=False)
    assert not frames_in(items + read_until(source, lambda items: source.status.state == "idle"))


def test_a_stalled_motor_gives_no_scan(stack):
    source = stack.enter_context(closing(SerialSource(serve(stack, "bench", "stalled_motor").url)))
    assert not frames_in(read_until(source, lambda items: source.status.state == "stalled"))


def test_probe_passes_a_good_device_and_names_the_faults_of_a_bad_one(stack):
    assert not probe(serve(stack).url, Request(rate=20), 2).problems
    bad = serve(stack, spoil=lambda number, packet: packet if number % 5 else packet[:-3] + b"\1\1\0")
    assert {"wrong CRC-32", "the sequence number does not rise by one"} <= set(probe(bad.url, Request(), 0.5).problems)
