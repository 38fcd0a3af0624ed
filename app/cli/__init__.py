"""The command line. Commands import what they need when they run, so that --help is instant."""

import os
import signal
import sys

import typer

from app.cli import benchmark, calibrate, devices, files, learning, monitor

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    monitor.monitor,
    devices.simulate,
    devices.ports,
    devices.probe,
    files.reconstruct,
    files.analyse,
    files.export,
    calibrate.calibrate,
    learning.dataset,
    learning.train,
    learning.evaluate,
    benchmark.benchmark,
):
    cli.command()(command)


@cli.callback(invoke_without_command=True)
def default(context: typer.Context) -> None:
    """Real-time tomography with a ring of sensors. Research software, not a certified medical device.

    With no command, opens the window on the simulated belt.
    """
    if not context.invoked_subcommand:
        monitor.monitor()


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # our matrices are small; more threads only spin
    for interrupt in signal.SIGINT, signal.SIGTERM:  # a script's background job starts with SIGINT ignored
        signal.signal(interrupt, signal.default_int_handler)
    try:
        sys.exit(cli(standalone_mode=False))
    except typer.TyperException as error:
        _refuse(error.format_message(), status=2)
    except ModuleNotFoundError as error:
        _refuse(f"this needs {error.name}: install the training extra, as `uv run --extra train` does")
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ValueError as error:
        _refuse(str(error))
    except Exception as error:
        from app.logs import log_failure

        _refuse(log_failure(error), status=70)


def _refuse(cause: str, status: int = 1) -> None:
    print("ringscope:", *cause.split(), file=sys.stderr)
    sys.exit(status)
