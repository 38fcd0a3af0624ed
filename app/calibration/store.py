"""The user's folder of calibrations. A device that needs one gets the newest made for it."""

import re
from datetime import UTC
from pathlib import Path

from platformdirs import user_data_path

from app.calibration.file import Calibration
from drivers.frames import Device


def _folder(serial: str) -> Path:
    return user_data_path("ringscope", appauthor=False) / "calibrations" / (re.sub(r"[^\w-]", "_", serial) or "_")


def save(calibration: Calibration, path: Path | None = None) -> Path:
    if not path:
        _folder(calibration.serial).mkdir(parents=True, exist_ok=True)
        path = (
            _folder(calibration.serial)
            / f"{calibration.created.astimezone(UTC):%Y-%m-%dT%H%M%S}Z_{calibration.frequency_mhz:g}MHz.json"
        )
    calibration.save(path)
    return path


def newest_for(device: Device, frequency_mhz: float) -> Path | None:
    if device.calibrated or not device.serial:
        return None
    return max(_folder(device.serial).glob(f"*_{frequency_mhz:g}MHz.json"), default=None)
