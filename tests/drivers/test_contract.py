"""What every driver must do. SOAK=1 runs it at full length, with 1,000 unplugs of each."""

import gc
import os
import threading
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from drivers.dialect import DeviceError, Request
from drivers.frames import Event
from drivers.serial_source import SerialSource
from simulator.devices import virtual_device
from tests.drivers.rig import DRIVERS, TRANSPORTS, Rig, assert_in_order, kinds
from tests.support import frames_in, wait_for

UNPLUGS, SOAKED_FRAMES = (1000, 500) if os.environ.get("SOAK") else (8, 20)
each_driver = pytest.mark.parametrize("driver", DRIVERS, ids=lambda driver: driver.device)


@pytest.fixture(params=TRANSPORTS)
def rig(request, driver, tmp_path):
    with closing(Rig(driver, request.param, tmp_path)) as rig:
        yield rig


def readings_of(driver, chunks):
    """What a clean link would have delivered of these bytes."""
    dialect, device = driver.dialect(Request(driver.rate)), virtual_device(driver.device, "", None, {})
    asked = dialect.greet()
    while asked:
        heard = dialect.receive(b"".join(device.receive(asked, 0)))
        asked = b"".join(getattr(each, "data", b"") for each in heard)
    return [each for chunk in chunks for each in dialect.receive(chunk) if hasattr(each, "device_time_us")]


@each_driver
def test_it_describes_its_device_and_delivers_whole_frames_however_the_bytes_are_split(rig):
    rig.piece = 61
    source = rig.connect()
    frames = rig.frames(6)
    assert source.device.simulated
    assert frames[0].time_s == 0
    assert_in_order(frames)
    assert {(frame.readings.shape, frame.readings.dtype.name) for frame in frames} == {
        ((source.device.readings,), "complex64")
    }
    assert np.isfinite(frames[-1].readings).all()
    assert (source.health.frames, source.health.lost, source.health.corrupt) == (len(frames), 0, 0)


@each_driver
def test_a_bad_link_costs_only_frames_that_are_counted(rig, driver):
    rng, sent, held = np.random.default_rng(0), [], []
    source = rig.connect()
    items = rig.read_until(frames_in)

    def spoil(data):
        sent.append(data)
        place, fault = rng.integers(len(data)), rng.integers(100 if driver.device == "bench" else 14)
        if fault == 0:  # it arrives after its successor
            held.append(data)
            return b""
        late, held[:] = b"".join(held), []
        flipped = bytearray(data)
        flipped[place] ^= 1 << rng.integers(8)
        faults = [b"", data * 2, bytes(flipped), data[:place], data[place:], rng.bytes(300) + data]
        return (faults[fault - 1] if fault <= len(faults) else data) + late

    rig.spoil = spoil
    rig.frames(2)
    items = rig.read_until(lambda items: len(frames_in(items)) >= SOAKED_FRAMES, seconds=300)
    frames, health = frames_in(items), source.health
    truth = {
        each.device_time_us: (number, each.readings) for number, each in enumerate(readings_of(driver, list(sent)))
    }
    assert_in_order(frames)
    for frame in frames:
        if driver.checksum:
            assert any(np.array_equal(frame.readings, each) for _, each in truth.values())
        else:  # one flipped bit can pass, but never a mixture of frames
            nearest = min(truth, key=lambda time_us: abs(time_us - frame.device_time_us))
            assert (frame.readings != truth[nearest][1]).sum() <= 1
    between = items[items.index(frames[0]) : items.index(frames[-1])]
    lost = sum(item.detail["frames"] for item in between if isinstance(item, Event) and item.kind == "gap")
    if driver.device == "bench":  # a scan's time is that of whichever position came last
        made = frames[-1].sequence - frames[0].sequence + 1
    else:
        made = round((frames[-1].device_time_us - frames[0].device_time_us) * driver.rate / 1e6) + 1
    assert 0 < lost == made - len(frames) <= health.lost
    assert health.corrupt


@each_driver
def test_a_stall_or_a_flood_is_a_silence_and_the_frames_come_back(rig):
    rng, source = np.random.default_rng(0), rig.connect()
    frames = rig.frames(2)
    for flood in False, True:
        rig.stalled = not flood
        rig.spoil = lambda data: rng.bytes(2 * len(data))
        frames += frames_in(rig.read_until(lambda items: "silence" in kinds(items)))
        assert source.health.problem
        rig.stalled, rig.spoil = False, lambda data: data
        frames += frames_in(after := rig.read_until(frames_in))
        assert kinds(after)[0] == "resumed"
        assert not source.health.problem
    assert_in_order(frames)


@each_driver
def test_it_survives_being_unplugged_again_and_again_and_leaks_nothing(rig):
    def held():
        gc.collect()
        return threading.active_count(), len(list(Path("/dev/fd").iterdir()))

    rng, source = np.random.default_rng(0), rig.connect()
    frames = rig.frames(1)
    before = held()
    for _ in range(UNPLUGS):
        time.sleep(rng.uniform(0, 0.01))
        rig.unplug()
        frames += frames_in(rig.read_until(lambda items: source.health.problem))
        rig.plug_in()
        frames += rig.frames(1)
    assert source.health.reconnections == UNPLUGS
    assert_in_order(frames)
    wait_for(lambda: all(now <= then for now, then in zip(held(), before, strict=True)))


@each_driver
def test_another_device_on_the_same_port_is_not_taken_for_the_first(rig, driver):
    source = rig.connect()
    rig.frames(1)
    rig.unplug()
    rig.read_until(lambda items: "silence" in kinds(items))
    rig.device = virtual_device(driver.device, "", None, {"seed": 1})
    rig.plug_in()
    assert not frames_in(rig.read_until(lambda items: "another device" in source.health.problem))


@each_driver
def test_closing_stops_the_device(rig):
    rig.device.hang_up = lambda now: None
    rig.connect()
    rig.frames(1)
    rig.source.close()
    streamed = []
    rig.spoil = lambda data: streamed.append(data) or data
    wait_for(lambda: streamed.clear() or time.sleep(0.15) or all(len(each) < 20 for each in streamed))
    assert all(len(each) < 20 for each in rig.device.poll(rig.pace * (time.monotonic() + 1)))  # statuses at most


@each_driver
def test_a_device_of_another_make_or_none_is_refused(driver, tmp_path):
    other = next(each for each in DRIVERS if each.dialect is not driver.dialect)
    with closing(Rig(other, "socket", tmp_path)) as rig:
        for url in rig.url, "loop://":
            with pytest.raises(DeviceError, match="no device answered"):
                SerialSource(url, Request(), driver.dialect, patience_s=0.3)
