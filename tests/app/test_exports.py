import csv
from concurrent.futures import CancelledError

import numpy as np
import pytest
from PIL import Image
from scipy.io import loadmat

from app.export.destination import Wishes
from app.export.formats import write
from app.instruments.interface import Options
from app.pipeline.excerpt import Excerpt
from tests.support import NOTE, RATE_PER_MIN, analyse


@pytest.fixture
def export(recording, tmp_path):
    def export(suffix, span=(), progress=lambda share: None, **wishes):
        with Excerpt(recording, Options(), progress, *span) as excerpt:
            write(excerpt, path := tmp_path / f"out{suffix}", Wishes(**wishes))
        return path

    return export


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_exported_frames_analyse_as_the_recording_does(export, recording):
    assert analyse(export(".npz")) == analyse(recording)


def test_matlab_gets_the_same_as_numpy(export):
    ours = np.load(export(".npz", (10, 11)))
    theirs = loadmat(export(".mat", (10, 11)), squeeze_me=True)
    for key in "readings", "conductivity", "time_s", "driven_electrode", "electrode_xy_mm", "aux_airway_pressure":
        np.testing.assert_array_equal(ours[key], theirs[key])
    assert ours["readings"].shape == (20, 992)
    assert ours["electrode_xy_mm"][[0, 8]] == pytest.approx(np.array([[0, 122], [175, 0]]), abs=0.01)


def test_eitprocessing_loads_the_images_and_finds_the_breaths(export):
    from eitprocessing.datahandling.loading import load_eit_data

    sequence = load_eit_data(export(".bin", (0, 24)), vendor="draeger")
    images = sequence.eit_data["raw"]
    pressure = sequence.continuous_data["airway pressure"].values
    assert images.pixel_impedance.shape == (480, 32, 32)
    assert images.sample_frequency == pytest.approx(20)
    assert np.corrcoef(images.pixel_impedance.sum(axis=(1, 2)), pressure)[0, 1] > 0.8
    assert [event.text for event in sequence.sparse_data["events_(draeger)"].values] == ["mark", "note"]


def test_breaths_of_a_span(export):
    breaths = rows(export(".csv", (10, 20)))
    assert len(breaths) == round(RATE_PER_MIN / 6)
    assert all(
        10 <= float(each["peak_s"]) < 20 and abs(float(each["rate_per_min"]) - RATE_PER_MIN) < 1 for each in breaths
    )


def test_notes_leave_only_if_asked_for_and_then_as_text(export):
    assert "Ada" not in export(".csv", table="alarms").read_text("utf-8")
    log = rows(export(".csv", table="alarms", notes=True))
    assert [(each["condition"], each["text"]) for each in log[1:3]] == [
        ("note", f"'{NOTE}"),
        ("pneumothorax_right", "Right pneumothorax"),
    ]


def test_pictures_and_a_one_page_report(export):
    with Image.open(export(".png")) as snapshot, Image.open(export(".gif", (0, 1))) as animation:
        assert len(snapshot.getcolors(1 << 20)) > 200
        assert animation.n_frames == 10
    assert b"/Count 1 " in export(".pdf", notes=True).read_bytes()


def test_a_cancelled_export_leaves_nothing(export, tmp_path):
    def cancel(share):
        if share > 0.5:
            raise CancelledError

    with pytest.raises(CancelledError):
        export(".npz", progress=cancel)
    assert not list(tmp_path.iterdir())
