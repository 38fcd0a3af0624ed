"""SNIRF's frequency-domain data: AC amplitude and phase, in HDF5."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from drivers.files.arrays import ArraySource
from drivers.files.hints import Hints
from drivers.files.ring_layout import as_scans, choose_wavelength

AMPLITUDE, PHASE = 101, 102
_MOST_VALUES = 100_000_000
_UNITS = {
    "LengthUnit": {"um": 1e-3, "mm": 1, "cm": 10, "m": 1e3},
    "FrequencyUnit": {"mHz": 1e-9, "Hz": 1e-6, "kHz": 1e-3, "MHz": 1, "GHz": 1e3},
    "TimeUnit": {"us": 1e-6, "ms": 1e-3, "s": 1},
}
_FIELDS = "sourceIndex", "detectorIndex", "wavelengthIndex", "dataType", "dataTypeIndex"


def read_snirf(path: Path, hints: Hints) -> ArraySource:
    import h5py

    try:
        with h5py.File(path, "r") as file:
            return _read(file["nirs" if "nirs" in file else "nirs1"], hints)
    except (OSError, RuntimeError) as error:
        raise ValueError("it is cut short, or no HDF5 file") from error
    except (KeyError, IndexError, TypeError) as error:
        raise ValueError(f"it lacks something that SNIRF requires: {error}") from error


def _read(nirs: Any, hints: Hints) -> ArraySource:
    data, probe = nirs["data1"], nirs["probe"]
    if data["dataTimeSeries"].size > _MOST_VALUES:
        raise ValueError(f"it has more than the limit of {_MOST_VALUES} values")
    series = np.atleast_2d(data["dataTimeSeries"][()]) + (data["dataOffset"][()] if "dataOffset" in data else 0)
    table, units = _channels(data)
    source, detector, wavelength, kind, frequency = table.T
    if len(table) != series.shape[1] or not (kind == AMPLITUDE).any():
        raise ValueError("it has no AC amplitudes (data type 101), or does not describe each of its columns")
    frequencies = np.ravel(probe["frequencies"]) * _unit(nirs, "FrequencyUnit")
    (wanted,) = hints.require(frequency=frequencies[0] if len(frequencies) == 1 else None)
    if not (tuned := np.isclose(frequencies, wanted)).any():
        raise ValueError(f"it has no frequency of {wanted:g} MHz")
    chosen = (wavelength == 1 + choose_wavelength(np.ravel(probe["wavelengths"]).tolist(), hints.wavelength)) & (
        frequency == 1 + tuned.argmax()
    )
    columns: dict[tuple, int] = {(kind[each], source[each], detector[each]): each for each in np.flatnonzero(chosen)}
    pairs = [
        (column, columns[PHASE, *pair])
        for (each, *pair), column in columns.items()
        if each == AMPLITUDE and (PHASE, *pair) in columns
    ]
    if not pairs:
        raise ValueError("it has no pair of fibres with both an amplitude and a phase")
    amplitudes, phases = np.array(pairs).T
    stated = {units[each] for each in phases}
    (unit,) = hints.require(phase_unit=stated.pop() if stated in ({"rad"}, {"deg"}) else None)
    if unit not in ("rad", "deg"):
        raise ValueError("the phase unit must be rad or deg")
    with np.errstate(invalid="ignore"):
        readings = np.where(series[:, amplitudes] > 0, series[:, amplitudes], np.nan) * np.exp(
            1j * series[:, phases] * (1 if unit == "rad" else np.pi / 180)
        )
    sources, detectors = (
        _positions(nirs, name)[index[amplitudes] - 1] for name, index in (("source", source), ("detector", detector))
    )
    time = np.ravel(data["time"]) * _unit(nirs, "TimeUnit")
    time = time[0] + time[1] * np.arange(len(series)) if len(time) == 2 != len(series) else time
    return as_scans(_as_lags(readings, np.abs(sources - detectors)), sources, detectors, wanted, time)


def _channels(data: Any) -> tuple[np.ndarray, list[str]]:
    if "measurementLists" in data:
        lists = data["measurementLists"]
        table = np.array([lists[field][()] for field in _FIELDS], int).T
        return table, list(lists["dataUnit"].asstr()[()]) if "dataUnit" in lists else [""] * len(table)
    groups = [
        data[f"measurementList{number}"]
        for number in range(1, 1 + sum(bool(re.fullmatch(r"measurementList\d+", name)) for name in data))
    ]
    table = np.array([[np.ravel(group[field][()])[0] for field in _FIELDS] for group in groups], int).reshape(
        -1, len(_FIELDS)
    )
    return table, [_text(group["dataUnit"]) if "dataUnit" in group else "" for group in groups]


def _text(dataset: Any) -> str:
    return str(np.ravel(dataset.asstr()[()])[0])


def _unit(nirs: Any, tag: str) -> float:
    if (unit := _text(nirs["metaDataTags"][tag])) not in _UNITS[tag]:
        raise ValueError(f"its {tag} is {unit!r}, not one of: {', '.join(_UNITS[tag])}")
    return _UNITS[tag][unit]


def _positions(nirs: Any, name: str) -> np.ndarray:
    probe = nirs["probe"]
    places = probe[f"{name}Pos2D" if f"{name}Pos2D" in probe else f"{name}Pos3D"][()]
    return (places[:, 0] + 1j * places[:, 1]) * _unit(nirs, "LengthUnit")


def _as_lags(readings: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """SNIRF leaves the sign of phase open. A lag is what grows from the nearest detectors to the next."""
    apart = np.rint(distances / distances[distances > 0.05 * distances.max()].min())
    near, further = (np.nansum(np.exp(1j * np.angle(readings[:, apart == each]))) for each in (1, 2))
    return readings.conj() if np.angle(further * np.conj(near)) < 0 else readings


def write_snirf(
    path: Path,
    readings: np.ndarray,
    time_s: np.ndarray,
    pairs: np.ndarray,
    fibres: np.ndarray,
    frequency_mhz: float,
    wavelength_nm: float,
) -> None:
    """`pairs` holds each reading's source and detector, from 0; `fibres` their x and y in mm."""
    import h5py

    tags = {
        "SubjectID": "unknown",
        "MeasurementDate": "unknown",
        "MeasurementTime": "unknown",
        "LengthUnit": "mm",
        "TimeUnit": "s",
        "FrequencyUnit": "MHz",
    }
    with h5py.File(path, "w") as file:
        file["formatVersion"] = "1.1"
        file.create_group("nirs/metaDataTags").update(tags)
        file.create_group("nirs/probe").update(
            wavelengths=[float(wavelength_nm)],
            frequencies=[float(frequency_mhz)],
            sourcePos2D=fibres,
            detectorPos2D=fibres,
        )
        data = file.create_group("nirs/data1")
        data.update(
            dataTimeSeries=np.hstack([np.abs(readings), np.angle(readings) % (2 * np.pi)], dtype=float), time=time_s
        )
        channels = ((source + 1, detector + 1, 1, kind, 1) for kind in (AMPLITUDE, PHASE) for source, detector in pairs)
        for number, channel in enumerate(channels, 1):
            group = data.create_group(f"measurementList{number}")
            group.update(dict(zip(_FIELDS, np.array(channel, np.int32), strict=True)))
            if channel[3] == PHASE:
                group["dataUnit"] = "rad"
