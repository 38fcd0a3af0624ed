"""The command that times this machine."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option


def benchmark(
    parts: Annotated[
        list[str] | None, Argument(metavar="[methods|files|live|window|memory|peers]...", help="By default, all.")
    ] = None,
    minutes: Annotated[float, Option(min=0.5, max=600, help="Of the scratch recording; each takes 50 MB.")] = 2,
    hours: Annotated[float, Option(min=0.01, max=240, help="Simulated hours over which to follow memory.")] = 1,
) -> None:
    """Time the methods, the commands, the live path and the window on this machine."""
    from app.benchmark import PARTS
    from app.benchmark.stock import Stock
    from app.tables import as_text

    if unknown := [part for part in parts or [] if part not in PARTS]:
        raise ValueError(f"no part {unknown[0]!r}; choose from: {', '.join(PARTS)}")
    with TemporaryDirectory() as folder:
        stock = Stock(Path(folder), minutes, hours)
        for part in parts or PARTS:
            print(f"\nTiming {part}…", flush=True)
            print(as_text(PARTS[part](stock)), flush=True)
