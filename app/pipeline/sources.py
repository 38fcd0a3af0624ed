"""From what the user typed to a source of frames."""

from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import parse_qsl

from app.instruments.interface import Options
from app.pipeline.player import Player
from drivers.dialect import Request
from drivers.dialects import DIALECTS
from drivers.files import READERS, FileSource, open_file
from drivers.serial_source import SerialSource
from drivers.wire.dialect import WireDialect
from simulator.server import Server

_FILE_SUFFIXES = {".ring", ".npz", *READERS}


@dataclass
class Connection:
    name: str
    source: SerialSource | Player | FileSource
    server: Server | None = None  # of the virtual device, if we started one

    @property
    def live(self) -> bool:
        return isinstance(self.source, SerialSource)

    def now(self) -> float:
        return self.source.now() if isinstance(self.source, SerialSource | Player) else 0

    def close(self) -> None:
        self.source.close()
        if self.server:
            self.server.close()


def connect(name: str, request: Request, options: Options, paced: bool) -> Connection:
    """`name` is sim:DEVICE[/SCENARIO][?SETTINGS], MAKER:PORT[?SETTINGS], a file, a serial port or a pyserial URL."""
    scheme, _, rest = name.partition(":")
    address, _, query = rest.partition("?")
    settings = {key.lower(): value for key, value in parse_qsl(query, keep_blank_values=True)}
    if scheme.lower() == "sim":
        return _simulated(name, address, settings, request, options)
    if dialect := DIALECTS.get(scheme.lower()):
        return Connection(name, SerialSource(address, replace(request, settings=settings), dialect))
    path = Path(name)
    if "://" not in name and (path.is_file() or path.is_dir() or path.suffix.lower() in _FILE_SUFFIXES):
        file = open_file(path, options.hints)
        return Connection(path.name, Player(file) if paced else file)
    return Connection(name, SerialSource(name, request))


def _simulated(name: str, address: str, settings: dict[str, str], request: Request, options: Options) -> Connection:
    from simulator.devices import Settings, virtual_device

    device, _, scenario = address.partition("/")
    dialect = DIALECTS.get(device.lower())
    drivers = {key: settings.pop(key) for key in list(settings) if dialect and key not in Settings.model_fields}
    server = Server(virtual_device(device.lower(), scenario, options.profile, settings)).start()
    try:
        return Connection(
            name, SerialSource(server.url, replace(request, settings=drivers), dialect or WireDialect), server
        )
    except BaseException:
        server.close()
        raise
