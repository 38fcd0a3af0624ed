"""NIRFAST's .paa text: one scan, as amplitudes and lags in degrees, in its old and new layouts."""

import re
from pathlib import Path

import numpy as np

from drivers.files.arrays import ArraySource
from drivers.files.hints import Hints
from drivers.files.ring_layout import as_scans, choose_wavelength, fibre_positions
from drivers.wire.bench import DETECTORS, POSITIONS

_LARGEST_FILE = 5 << 20
_COLUMNS = "source", "det", "active", "amplitude", "phase"
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf)")


def read_paa(path: Path, hints: Hints) -> ArraySource:
    header, table = _read_table(path)
    if any(re.fullmatch(r"(x|fl|mm)(phase|amplitude)", word) for word in header):
        raise ValueError("it holds fluorescence data, which Ringscope does not reconstruct")
    if "amplitude" in header:  # a single wavelength, whose columns are named
        table = _in_usual_columns(header, table)
    indexed = "source" in header or (not header and table.shape[1] in (4, 5))
    wavelengths = [float(word[1:]) for word in header if re.fullmatch(r"w\d+\.?\d*", word)]
    values = table[:, 2 * indexed :]
    width, remainder = divmod(values.shape[1], max(1, len(wavelengths)))
    if remainder or width - indexed not in (1, 2):
        raise ValueError(f"its rows have {table.shape[1]} values, which fits no layout with that header")
    chosen = choose_wavelength(wavelengths, hints.wavelength) if wavelengths else 0
    *active, amplitude, lag = np.c_[
        values[:, chosen * width : (chosen + 1) * width], np.zeros((len(values), 2 + indexed - width))
    ].T
    usable = (amplitude > 0) & np.isfinite(amplitude + lag) & (active[0] == 1 if indexed else True)
    readings = np.where(usable, amplitude * np.exp(1j * np.radians(np.where(usable, lag, 0))), np.nan)

    source, detector = table[:, :2].T - 1 if indexed else _old_order(path)
    if len(source) != len(readings):
        raise ValueError(f"it has {len(readings)} rows, and a scan without indices needs {len(source)}")
    if not np.isin([source, detector], np.arange(POSITIONS)).all():
        raise ValueError(f"its fibres must be numbered 1 to {POSITIONS}")
    if indexed and len(readings) < POSITIONS * DETECTORS and len(set(source)) < POSITIONS:
        raise ValueError(f"it is cut short: only {len(set(source))} of {POSITIONS} sources have rows")
    unmodulated = 0 if width - indexed == 1 else None
    if meas := _companion(path, ".meas"):
        fibres = _stated_fibres(meas, hints)
        (frequency,) = hints.require(frequency=unmodulated)
    else:
        frequency, *ring = hints.require(frequency=unmodulated, diameter=None, first_deg=None, clockwise=None)
        fibres = fibre_positions(*ring)
    return as_scans(readings[None], fibres[source.astype(int)], fibres[detector.astype(int)], frequency)


def write_paa(path: Path, readings: np.ndarray) -> None:
    source, detector = _usual_order()
    rows = np.c_[source + 1, detector + 1, np.isfinite(readings), np.abs(readings), np.angle(readings, deg=True) % 360]
    lines = ("\t".join(f"{value:.8g}" for value in row).replace("nan", "NaN") for row in rows)
    path.write_text("\n".join(["\t".join(_COLUMNS), *lines, ""]))


def _read_table(path: Path) -> tuple[list[str], np.ndarray]:
    """The words of the last line above the numbers, and the numbers."""
    if path.stat().st_size > _LARGEST_FILE:
        raise ValueError("it is larger than the limit of 5 MB")
    header, rows = list[str](), list[list[float]]()
    for number, line in enumerate(path.read_text("utf-8-sig", errors="replace").lower().splitlines(), 1):
        line = line.replace('"', "").strip()
        # A comma is a decimal mark where something else parts the fields.
        words = re.sub(r"(?<=\d),(?=\d)", ".", line) if re.search(r"[^,\s]\s+[^,\s]|;", line) else line
        fields = re.findall(r"[^\s,;]+", words)
        if fields and all(map(_NUMBER.fullmatch, fields)):
            rows.append([float(field) for field in fields])
            if len(fields) != len(rows[0]):
                raise ValueError(
                    f"line {number} of {path.name} has {len(fields)} values, and the rows above have {len(rows[0])}"
                )
        elif fields and (rows or sum(bool(_NUMBER.fullmatch(field)) for field in fields) > len(fields) / 2):
            raise ValueError(f"line {number} of {path.name} is not all numbers: {line[:40]!r}")
        elif fields and not line.startswith("#"):
            header = fields
    if not rows:
        raise ValueError(f"{path.name} has no rows of numbers; it must be UTF-8 text")
    return header, np.array(rows)


def _in_usual_columns(header: list[str], table: np.ndarray) -> np.ndarray:
    if len(header) != table.shape[1]:
        raise ValueError(f"its header names {len(header)} columns, and its rows have {table.shape[1]} values")
    columns = dict(zip(header, table.T, strict=True))
    if (unknown := columns.keys() - _COLUMNS) and not columns.keys() >= set(_COLUMNS):  # it may be the missing one
        raise ValueError(f"its column {min(unknown)!r} is none of: {', '.join(_COLUMNS)}")
    if "source" in columns:
        columns.setdefault("active", np.ones(len(table)))
    return np.array([columns[name] for name in _COLUMNS if name in columns]).T


def _companion(path: Path, suffix: str) -> Path | None:
    """The mesh file of that name, or the only one in the folder."""
    found = [path.with_suffix(suffix)] if path.with_suffix(suffix).is_file() else list(path.parent.glob(f"*{suffix}"))
    return found[0] if len(found) == 1 else None


def _stated_fibres(meas: Path, hints: Hints) -> np.ndarray:
    header, table = _read_table(meas)
    table = table[np.argsort(table[:, 0]), 1:] if "num" in header else table
    if len(table) != POSITIONS or table.shape[1] < 2:
        raise ValueError(f"{meas.name} must give x and y of {POSITIONS} fibres")
    fibres = table[:, 0] + 1j * table[:, 1]
    fibres -= fibres.mean()
    if (hints.diameter, hints.first_deg, hints.clockwise) == (None, None, None):
        return fibres
    stated = {
        "diameter": 2 * np.abs(fibres).mean(),
        "first_deg": 90 - np.angle(fibres[0], deg=True),
        "clockwise": np.angle(fibres[1] / fibres[0]) < 0,
    }
    return fibre_positions(*hints.require(**stated))


def _usual_order() -> tuple[np.ndarray, np.ndarray]:
    source, step = np.divmod(np.arange(POSITIONS * DETECTORS), DETECTORS)
    return source, (source + 1 + step) % POSITIONS


def _old_order(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Old files follow their mesh's .link; with none, each source is followed by the next 15 fibres."""
    if not (link := _companion(path, ".link")):
        return _usual_order()
    header, table = _read_table(link)
    if "source" in header:
        return table[:, 0] - 1, table[:, 1] - 1
    return np.nonzero(table)[0], table[table != 0] - 1
