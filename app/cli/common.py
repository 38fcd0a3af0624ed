"""Options and output that several commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Option

Profile = Annotated[str | None, Option(metavar="NAME|PATH", help="The device's profile.")]
Method = Annotated[str | None, Option(help="The reconstruction method; by default, the device's best.")]
Baud = Annotated[int | None, Option(min=300, help="For a UART; the frame rate is lowered to fit it.")]
Rate = Annotated[
    float | None, Option(min=0.1, max=10_000, help="Frames/s: asked of a device, or of a file that lacks it.")
]
Limit = Annotated[list[str] | None, Option(metavar="NAME=VALUE", help="Such as apnoea=15 or preset=child; may repeat.")]
Frequency = Annotated[float | None, Option(min=0, max=1000, metavar="MHZ", help="The bench's modulation frequency.")]
Seed = Annotated[int, Option(min=0)]


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function that takes the share done. Where there is no terminal, only slow work prints."""
    import time

    from rich.console import Console
    from rich.progress import Progress

    console, printed = Console(stderr=True), time.monotonic()
    with Progress(console=console, disable=not console.is_terminal, transient=True) as bar:
        task = bar.add_task(title, total=1)

        def show(share: float) -> None:
            nonlocal printed
            bar.update(task, completed=share)
            if not console.is_terminal and time.monotonic() - printed > 10:
                printed = time.monotonic()
                console.print(f"{title}: {share:.0%}")

        yield show
