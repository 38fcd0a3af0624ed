"""How fast each part is on this machine. Each gives tables by their titles."""

from collections.abc import Callable

from app.benchmark import files, live, methods, peers, window
from app.benchmark.stock import Stock
from app.tables import Row

PARTS: dict[str, Callable[[Stock], dict[str, list[Row]]]] = {
    "methods": methods.measure,
    "files": files.measure,
    "live": live.measure,
    "window": window.measure,
    "memory": window.measure_memory,
    "peers": peers.measure,
}
