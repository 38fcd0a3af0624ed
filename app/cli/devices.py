"""Commands that deal with a device itself."""

from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from app.cli.common import Baud, Profile, Rate, Seed


def simulate(
    kind: Annotated[str, Argument(metavar="belt|bench|sciospec[/SCENARIO]")],
    listen: Annotated[
        int | None, Option(min=0, max=65535, metavar="PORT", help="On loopback; 0 picks a free port.")
    ] = None,
    pty: Annotated[bool, Option("--pty", help="On a pseudo-terminal instead (not on Windows).")] = False,
    scenario: Annotated[str, Option(help="An unknown name lists them all.")] = "",
    seed: Seed = 0,
    snr: Annotated[float, Option(help="Of electrical readings, in dB.")] = 50,
    calibrated: Annotated[
        bool | None, Option("--calibrated/--uncalibrated", help="By default only the belt is.")
    ] = None,
    profile: Profile = None,
) -> None:
    """Serve a virtual device, until Ctrl-C."""
    from simulator.devices import virtual_device
    from simulator.server import Server

    if pty == (listen is not None):
        raise ValueError("give either --listen PORT or --pty")
    kind, _, named = kind.partition("/")
    server = Server(
        virtual_device(kind, scenario or named, profile, {"seed": seed, "snr": snr, "calibrated": calibrated}), listen
    )
    print(f"Serving a virtual {kind} on {server.url}", flush=True)
    with suppress(KeyboardInterrupt):
        server.serve()


def ports() -> None:
    """List serial ports."""
    from drivers.ports import list_ports

    print("\n".join(f"{port}  {text}" for port, text in list_ports().items()) or "No serial ports were found.")


def probe(
    port: Annotated[str, Argument(help="A serial port or pyserial URL.")],
    baud: Baud = None,
    rate: Rate = None,
    seconds: Annotated[float, Option(min=0.5, max=3600, help="How long to listen.")] = 2,
) -> None:
    """Show what a device says, and what is wrong with it."""
    from drivers.dialect import Request
    from drivers.wire import probe as wire

    report = wire.probe(port, Request(rate, baud), seconds)
    print(
        f"Received {report.received} bytes" + (f", starting {report.first_bytes.hex(' ')}" if report.received else "")
    )
    if report.device:
        print("Description:", report.device.model_dump_json(indent=2, exclude={"scenarios"}))
    for line in report.facts:
        print(line)
    for problem, count in report.problems.items():
        print(f"PROBLEM: {problem}" + (f" ({count} times)" if count > 1 else ""))
    if report.problems:
        raise ValueError(f"the device does not follow the protocol: {next(iter(report.problems))}")
    print("The device follows the protocol.")
