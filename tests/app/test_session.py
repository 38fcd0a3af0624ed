"""The threads, the recorder and their failures."""

import shutil
import subprocess
import threading
from contextlib import closing

import pytest

from app.pipeline.launch import Launch
from app.pipeline.session import Plan
from drivers.recording.reader import Recording
from simulator.devices import virtual_device
from simulator.server import Server
from tests.support import COMMAND, analyse, frames_in, read_all, wait_for


def running(**plan):
    session = Launch("sim:belt", plan=Plan(**plan)).start()
    wait_for(lambda: session.analysis.frames > 30)
    return closing(session)


def goes_on(session):
    before = session.analysis.frames
    return wait_for(lambda: session.analysis.frames > before + 30)


@pytest.mark.parametrize("scenario", ["stream_stops", "stream_freezes"])
def test_a_dead_stream_alarms_within_two_seconds_and_replays_alike(tmp_path, scenario):
    with running(record=tmp_path / "a.ring") as session:
        session.source.ask(scenario=scenario)
        wait_for(lambda: "no_signal" in session.analysis.alarms.active)
        assert session.doubt()
        session.source.ask(scenario="healthy")
        wait_for(lambda: not session.doubt())
    assert analyse(tmp_path / "a.ring")["alarms"] == session.analysis.summary()["alarms"]


def test_a_dead_reconstruction_thread_alarms_and_recording_goes_on(tmp_path):
    with running(record=tmp_path / "a.ring") as session:
        session.instrument.observe = None
        wait_for(lambda: "no_signal" in session.analysis.alarms.active)
        assert "reconstruction thread failed" in session.doubt()
        wait_for(lambda: session.reconstruction.skipped > 30)
    with closing(Recording(tmp_path / "a.ring")) as file:
        assert file.count == session.source.health.frames


def test_a_hung_reconstruction_thread_alarms_until_it_recovers():
    with running() as session:
        observe, release = session.instrument.observe, threading.Event()
        session.instrument.observe = lambda frames: release.wait(20) and observe(frames)
        wait_for(lambda: "no_signal" in session.analysis.alarms.active)
        release.set()
        wait_for(lambda: not session.analysis.alarms.active)


def test_a_folder_that_goes_away_fails_the_recording_alone(tmp_path):
    (folder := tmp_path / "stick").mkdir()
    with running(record=folder / "a.ring") as session:
        shutil.rmtree(folder)
        wait_for(lambda: "recording_failed" in session.analysis.alarms.active)
        assert goes_on(session)


def test_a_filling_disk_warns_then_stops_at_the_reserve(tmp_path, monkeypatch):
    disk = shutil.disk_usage(tmp_path)._replace(total=1 << 40)
    with running(record=tmp_path / "a.ring") as session:
        for free, condition in (1.5, "recording_space_low"), (0.9, "recording_failed"):
            monkeypatch.setattr(shutil, "disk_usage", lambda path, free=free: disk._replace(free=free * 2**30))
            wait_for(lambda condition=condition: list(session.analysis.alarms.active) == [condition])
        assert goes_on(session)
    with closing(Recording(tmp_path / "a.ring")) as file:
        assert 200 < len(frames_in(read_all(file))) < session.analysis.frames


def test_hardware_records_by_default_and_a_simulator_does_not(home):
    with running() as session:
        assert not session.recorder
    device = virtual_device("belt", "", None, {})
    device.device = device.device.model_copy(update={"simulated": False})
    with closing(Server(device, None).start()) as server, closing(Launch(server.url).start()) as session:
        assert session.recorder.path.is_relative_to(home)


def test_a_recording_begun_in_mid_stream_counts_from_its_own_start(tmp_path):
    with running() as session:
        session.record(tmp_path / "a.ring")
        goes_on(session)
    with closing(Recording(tmp_path / "a.ring")) as file:
        assert [frame.time_s for frame in frames_in(read_all(file))[:3]] == [0, 0.01, 0.02]


def test_a_killed_monitor_leaves_a_file_that_opens(tmp_path):
    def count():
        with closing(Recording(path)) as file:
            return len(frames_in(read_all(file)))

    path = tmp_path / "a.ring"
    with subprocess.Popen(
        [*COMMAND, "monitor", "sim:belt", "--headless", "--record", path], stdout=subprocess.PIPE
    ) as monitor:
        try:
            wait_for(lambda: b"Recording" in monitor.stdout.readline())
            wait_for(lambda: count() > 100)
            seen = count()
        finally:
            monitor.kill()
    assert count() >= seen
    path.with_name("a.ring-shm").unlink()  # as in a copy
    assert count() >= seen
    assert sorted(each.name for each in tmp_path.glob("a.ring*")) == ["a.ring", "a.ring-wal"]
