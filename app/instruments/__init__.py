"""Each kind of device, behind one interface."""

from collections.abc import Callable

from app.instruments.belt import Belt
from app.instruments.bench import Bench
from app.instruments.galvanic import Galvanic
from app.instruments.interface import Instrument, Options
from drivers.frames import Source

INSTRUMENTS: dict[str, Callable[[Source, Options], Instrument]] = {"belt": Belt, "bench": Bench, "galvanic": Galvanic}


def instrument_for(source: Source, options: Options) -> Instrument:
    return INSTRUMENTS[source.device.kind](source, options)
