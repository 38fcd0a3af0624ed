import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drivers.files import open_file
from drivers.files.hints import Hints, Unstated
from drivers.files.paa import write_paa
from drivers.files.snirf import write_snirf
from models.bench.phantom import Inclusion, Phantom
from models.bench.scan import DETECTOR, SOURCE, Ring
from models.bench.solver import optical_solver

RING = Ring(60, 100)
OURS = Hints(frequency=100, diameter=60, first_deg=90, clockwise=False)


@pytest.fixture(scope="module")
def scan():
    readings = Phantom(RING, 0.01, 1, (Inclusion(12 + 9j, 6, (3, 2)),)).readings(optical_solver(1.4))
    readings[17] = np.nan
    return readings


def first(path, hints):
    return open_file(path, hints).read()[0]


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\t\r\n\r\n").upper(),
        lambda text: "\ufeffPhantom 3, 5 January\n\n" + text.replace("\t", ","),
        lambda text: text.replace("\t", ";").replace(".", ","),
        lambda text: text.replace("\t", ", "),
        lambda text: "\n".join(" ".join(line.split()[::-1]) for line in text.splitlines()),
        lambda text: "\n".join(" ".join(line.split()[3:]) for line in text.splitlines()),
    ],
    ids=["clean", "windows", "title and commas", "decimal commas", "typed", "other order", "old layout"],
)
def test_paa_as_people_save_it(tmp_path, scan, retype):
    write_paa(path := tmp_path / "a.paa", scan)
    path.write_text(retype(path.read_text()), "utf-8", newline="")
    np.testing.assert_allclose(first(path, OURS).readings, scan, rtol=1e-5)


def test_a_paa_needs_no_active_column_and_a_misnamed_one_is_not_dropped(tmp_path, scan):
    write_paa(path := tmp_path / "a.paa", scan)
    text = path.read_text()
    path.write_text("\n".join(" ".join(np.delete(line.split(), 2)) for line in text.splitlines()))
    np.testing.assert_allclose(first(path, OURS).readings, scan, rtol=1e-5)
    path.write_text(text.replace("phase", "lag"))
    with pytest.raises(ValueError, match="its column 'lag' is none of"):
        open_file(path, OURS)


def test_what_a_paa_does_not_hold_is_asked_for(tmp_path, scan):
    write_paa(path := tmp_path / "a.paa", scan)
    with pytest.raises(Unstated) as lack:
        open_file(path, Hints(diameter=60))
    assert lack.value.names == ["frequency", "first_deg", "clockwise"]


@given(text=st.text("0123456789.,;e-\t \nsourcew", max_size=200))
def test_nonsense_is_never_a_scan(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "nonsense.paa").write_text(text)
    with pytest.raises(ValueError, match=r"nonsense|give"):
        open_file(path, OURS)


def test_fluorescence_is_refused(tmp_path):
    (path := tmp_path / "a.paa").write_text("xphase xamplitude\n1 2\n")
    with pytest.raises(ValueError, match="fluorescence"):
        open_file(path, OURS)


def test_both_spectral_layouts_agree(shared):
    folder = shared / "dot" / "nirfast_circle_spec"
    new = first(folder / "anom.paa", Hints(frequency=100, wavelength=808))
    old = first(folder / "old_format" / "anom.paa", Hints(None, 100, 81.91, 808, 101.25, True))
    np.testing.assert_allclose(old.readings, new.readings)
    assert old.auxiliary == pytest.approx(new.auxiliary, abs=0.02)


@pytest.fixture
def snirf_file(tmp_path, scan):
    fibres = RING.fibres_mm()
    places = np.c_[fibres.real, fibres.imag]
    write_snirf(tmp_path / "a.snirf", scan[None], np.zeros(1), np.c_[SOURCE, DETECTOR], places, 100, 785)
    return tmp_path / "a.snirf"


def test_our_snirf_passes_the_validator(snirf_file, monkeypatch):
    monkeypatch.chdir(snirf_file.parent)  # it writes a log
    monkeypatch.setattr(np, "string_", np.bytes_, raising=False)  # it predates NumPy 2
    import snirf

    assert snirf.validateSnirf(str(snirf_file)).is_valid()


def test_snirf_in_other_units_and_the_other_sign(snirf_file, scan):
    np.testing.assert_allclose(first(snirf_file, Hints()).readings, scan, rtol=1e-5)
    with h5py.File(snirf_file, "r+") as file:
        data = file["nirs/data1"]
        data["dataTimeSeries"][0, 240:] *= -180 / np.pi
        for number in range(241, 481):
            del data[f"measurementList{number}/dataUnit"]
        file["nirs/metaDataTags/LengthUnit"][()] = "cm"
        for name in "sourcePos2D", "detectorPos2D":
            file["nirs/probe"][name][...] = file["nirs/probe"][name][()] / 10 + 4
    with pytest.raises(Unstated, match="phase-unit"):
        open_file(snirf_file, Hints())
    frame = first(snirf_file, Hints(phase_unit="deg"))
    np.testing.assert_allclose(frame.readings, scan, rtol=1e-5)
    assert frame.auxiliary["diameter_mm"] == 60
