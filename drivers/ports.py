"""Finding and opening serial ports."""

import errno

import serial
from serial.tools.list_ports import comports

from drivers.dialect import DEFAULT_BAUD, DeviceError


def list_ports() -> dict[str, str]:
    return {port.device: f"{port.description} ({port.hwid})" for port in sorted(comports())}


def open_port(url: str, baud: int | None) -> serial.SerialBase:
    """A port or pyserial URL whose reads never block."""
    try:
        return serial.serial_for_url(url, baud or DEFAULT_BAUD, timeout=0, write_timeout=0.2, exclusive=True)
    except Exception as error:  # pyserial lets termios and URL errors through
        if getattr(error, "errno", None) == errno.EACCES:
            raise DeviceError(
                f"no permission to open {url}; on Linux, join its group (`sudo usermod -aG dialout $USER`) "
                "and log in again"
            ) from error
        raise DeviceError(f"cannot open {url}: {error.__context__ or error}") from error
