"""From what the user typed to a source of frames."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from app.instruments.interface import Options
from app.pipeline.player import Player
from drivers.dialect import Request
from drivers.files import READERS, FileSource, open_file
from drivers.serial_source import SerialSource
from simulator.devices import virtual_device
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
    """`name` is sim:KIND[/SCENARIO][?OPTIONS], a file, a serial port or a pyserial URL."""
    if name.lower().startswith("sim:"):
        parts = urlsplit(name)
        kind, _, scenario = parts.path.partition("/")
        server = Server(
            virtual_device(kind.lower(), scenario, options.profile, dict(parse_qsl(parts.query, True)))
        ).start()
        try:
            return Connection(name, SerialSource(server.url, request), server)
        except BaseException:
            server.close()
            raise
    path = Path(name)
    if "://" not in name and (path.is_file() or path.is_dir() or path.suffix.lower() in _FILE_SUFFIXES):
        file = open_file(path, options.hints)
        return Connection(path.name, Player(file) if paced else file)
    return Connection(name, SerialSource(name, request))
