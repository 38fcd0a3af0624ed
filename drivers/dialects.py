"""Other makers' protocols, by the name that goes before the port: sciospec:/dev/ttyACM0."""

from collections.abc import Callable

from drivers.dialect import Dialect, Request
from drivers.sciospec.dialect import SciospecDialect

DIALECTS: dict[str, Callable[[Request], Dialect]] = {"sciospec": SciospecDialect}
