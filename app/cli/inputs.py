"""The options that say how to read a source, which several commands share."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from app.cli.common import Frequency, Profile, Rate

if TYPE_CHECKING:
    from app.instruments.interface import Options
    from drivers.dialect import Request


def read_options(
    profile: Profile = None,
    network: Annotated[Path | None, Option(help="A network made by `ringscope train`.")] = None,
    calibration: Annotated[Path | None, Option(help="A file made by `ringscope calibrate`.")] = None,
    reference: Annotated[
        Path | None, Option(help="Frames to image the change from; for the bench, a homogeneous phantom.")
    ] = None,
    rate: Rate = None,
    frequency: Frequency = None,
    diameter: Annotated[float | None, Option(metavar="MM", help="Of the ring, for a file that lacks it.")] = None,
    wavelength: Annotated[
        float | None, Option(metavar="NM", help="Which one to read, where a file has several.")
    ] = None,
    first_deg: Annotated[float | None, Option(help="Where the first sensor sits, clockwise from the top.")] = None,
    clockwise: Annotated[
        bool | None, Option("--clockwise/--anticlockwise", help="Which way the sensors' numbers run.")
    ] = None,
    phase_unit: Annotated[str | None, Option(metavar="rad|deg", help="For a SNIRF file that lacks it.")] = None,
) -> Options:
    from app.instruments.interface import Options
    from drivers.files.hints import Hints

    hints = Hints(rate, frequency, diameter, wavelength, first_deg, clockwise, phase_unit)
    return Options(profile, network, calibration, reference, hints=hints)


def request_for(options: Options, baud: int | None, once: bool = False) -> Request:
    from drivers.dialect import Request

    request = Request(options.hints.rate, baud, continuous=not once)
    return request if options.hints.frequency is None else replace(request, frequency_mhz=options.hints.frequency)


def with_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Puts the options of `read_options` in place of the command's first parameter, which gets their result."""
    own, shared = (
        list(inspect.signature(each, annotation_format=Format.FORWARDREF).parameters.values())
        for each in (command, read_options)
    )

    @wraps(command)
    def run(**given: Any) -> None:
        options = read_options(**{each.name: given.pop(each.name, None) for each in shared})
        command(replace(options, method=given.get("method")), **given)

    run.__signature__ = inspect.Signature([*own[1:], *shared])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in (*own[1:], *shared)}
    return run
