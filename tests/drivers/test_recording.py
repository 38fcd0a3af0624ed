import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from drivers.files import open_file
from drivers.files.hints import Hints
from drivers.frames import Device, Event, Frame
from drivers.recording.layout import from_row, to_row
from drivers.recording.reader import Recording
from drivers.recording.writer import RecordingWriter
from tests.support import frames_in, read_all


@pytest.fixture
def copy(recording, tmp_path):
    return Path(shutil.copy(recording, tmp_path))


@given(st.floats(0, 1e7), st.integers(0, 2**32 - 1), arrays(np.complex64, 5), st.floats(width=32, allow_nan=False))
def test_a_frame_comes_back_bit_for_bit(time_s, counter, readings, value):
    frame = from_row(to_row(Frame(time_s, readings, {"flow": value}, counter, counter, 1.5), ["flow"]), ["flow"])
    assert (frame.time_s, frame.sequence, frame.auxiliary) == (time_s, counter, {"flow": value})
    assert frame.readings.tobytes() == readings.tobytes()


def test_a_file_of_version_1_still_opens():
    with closing(Recording(Path(__file__).parents[1] / "data" / "version-1.ring")) as old:
        frames = frames_in(read_all(old))
        assert [frame.time_s for frame in frames] == [0, 0.1, 0.2, 0.3, 0.4]
        assert (old.setup["profile"]["name"], old.setup["limits"]["apnoea"]) == ("belt32", 20)
        assert old.device.auxiliary[0].name in frames[0].auxiliary


def test_sqlite_and_numpy_alone_can_read_it(recording):
    with closing(sqlite3.connect(recording)) as database, closing(Recording(recording)) as ours:
        (blob,) = database.execute("SELECT readings FROM frames ORDER BY id").fetchone()
        (device,) = database.execute("SELECT value FROM meta WHERE key = 'device'").fetchone()
        assert np.array_equal(np.frombuffer(blob, "<c8"), frames_in(ours.read())[0].readings)
        assert json.loads(device)["readings"] == 992


def test_it_never_overwrites(tmp_path):
    (path := tmp_path / "a.ring").write_text("precious")
    with pytest.raises(ValueError, match="exists"):
        RecordingWriter(path, Device(kind="belt", readings=2), {})
    assert path.read_text() == "precious"


@pytest.mark.parametrize(("offset", "size"), [(4000, 1), (0, 8192)], ids=["a flipped byte", "a wiped page"])
def test_a_damaged_frame_is_skipped_and_reported(recording, copy, offset, size):
    with closing(Recording(recording)) as sound:
        frames = frames_in(read_all(sound))
    content = bytearray(copy.read_bytes())
    start = content.index(frames[300].readings.tobytes()[:64]) // 8192 * 8192 + offset
    content[start : start + size] = bytes(each ^ 0xFF for each in content[start : start + size])
    copy.write_bytes(content)
    with closing(Recording(copy)) as damaged:
        items = read_all(damaged)
        assert [frame.sequence for frame in frames_in(items)] == [each for each in range(800) if each != 300]
        assert Event(0, "damaged", {"frame": 301}) in items
        assert damaged.health.corrupt == 1


def test_a_newer_version_is_refused_untouched(copy):
    with closing(sqlite3.connect(copy)) as database:
        database.execute("PRAGMA user_version = 2")
    before = copy.read_bytes()
    with pytest.raises(ValueError, match="newer"):
        Recording(copy)
    assert copy.read_bytes() == before


def test_reading_writes_nothing_even_beside_a_read_only_file(copy):
    copy.chmod(0o444)
    before = copy.stat().st_mtime_ns, copy.parent.stat().st_mtime_ns
    with closing(Recording(copy)) as file:
        assert len(frames_in(read_all(file))) == 800
    assert (copy.stat().st_mtime_ns, copy.parent.stat().st_mtime_ns) == before


def test_seeking(recording):
    with closing(Recording(recording)) as file:
        for time_s in 30, 0, 12.31:
            file.seek(time_s)
            assert frames_in(file.read(1))[0].time_s == pytest.approx(np.ceil(time_s * 20) / 20)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"other": [1]}, "no `readings`"),
        ({"readings": np.ones((2, 992))}, "complex"),
        ({"readings": np.ones((0, 992), complex)}, "shape"),
        ({"readings": np.ones((2, 3, 992), complex)}, "shape"),
        ({"readings": np.ones((1, 9000), complex)}, "limit"),
        ({"readings": np.array([{}])}, "objects"),
        ({"readings": np.ones((2, 992), complex), "time_s": [1, 1]}, "rise"),
        ({"readings": np.ones((2, 992), complex), "time_s": [1, 2, 3]}, "each of the 2"),
        ({"readings": np.ones((2, 240), complex), "diameter_mm": [50, 50]}, "--frequency"),
    ],
)
def test_a_wrong_npz_names_its_cause(tmp_path, arrays, cause):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(ValueError, match=cause):
        open_file(tmp_path / "a.npz", Hints())


@given(length=st.integers(0, 4000))
def test_a_cut_npz_is_refused(tmp_path_factory, length):
    np.savez(path := tmp_path_factory.getbasetemp() / "cut.npz", readings=np.ones((1, 992), complex))
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(ValueError, match=r"empty|cut short|no recording"):
        open_file(path, Hints())


def test_a_cut_recording_is_refused(copy):
    copy.write_bytes(copy.read_bytes()[:3_000_000])
    with pytest.raises(ValueError, match="cut short"):
        Recording(copy)
