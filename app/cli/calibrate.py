"""The calibration session in the terminal."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from app.cli.common import Baud, progress_bar
from app.cli.inputs import request_for, with_inputs

if TYPE_CHECKING:
    from app.calibration.procedure import Outcome, Procedure
    from app.instruments.interface import Options
    from app.pipeline.launch import Launch


@with_inputs
def calibrate(
    options: Options,
    source: Annotated[list[str], Argument(help="A device; or files, one for each step: a belt's empty, then filled.")],
    out: Annotated[Path | None, Option(help="By default your data folder, from where it is applied by itself.")] = None,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not wait for Enter before each step.")] = False,
    permittivity: Annotated[float | None, Option(help="Of the belt's reference liquid.  [default: 70]")] = None,
    conductivity: Annotated[float | None, Option(help="Of that liquid, in S/m.  [default: 1.4]")] = None,
    mua: Annotated[float | None, Option(min=1e-4, help="Of the bench's phantom, in 1/mm; fitted if not given.")] = None,
    musp: Annotated[float | None, Option(min=0.01, help="Likewise.")] = None,
    baud: Baud = None,
) -> None:
    """Measure each channel's gain and quality, and save a calibration."""
    from app.calibration import store
    from app.pipeline.launch import Launch
    from app.pipeline.session import Plan

    if out and (out.exists() or not out.parent.is_dir()):
        raise ValueError(
            f"{out} exists, and is not overwritten" if out.exists() else f"the folder {out.parent} does not exist"
        )
    given = {"permittivity": permittivity, "conductivity": conductivity, "mua": mua, "musp": musp}
    known = {name: value for name, value in given.items() if value is not None}
    options = replace(options, method="lbp", raw=True)
    launch = Launch(source[0], request_for(options, baud), options, Plan(record_hardware=False))
    outcome = _from_files(launch, source, known) if Path(source[0]).is_file() else _from_device(launch, known, yes)
    _print(outcome)
    if not outcome.usable:
        raise ValueError("too many channels failed, so no calibration was saved")
    print(f"Saved {store.save(outcome.calibration, out)}")


def _told(procedure: Procedure, known: dict[str, float]) -> Procedure:
    if strange := known.keys() - procedure.known.keys():
        raise ValueError(f"--{strange.pop()} does not apply to this device")
    procedure.known |= known
    return procedure


def _from_device(launch: Launch, known: dict[str, float], yes: bool) -> Outcome:
    from app.calibration.gathering import gather

    with closing(launch.start()) as session:
        procedure, gathered = _told(session.instrument.procedure(), known), []
        for number, step in enumerate(procedure.steps, 1):
            print(f"Step {number} of {len(procedure.steps)}. {step.instruction}", flush=True)
            if not yes and step.scenario not in session.source.device.scenarios:
                try:
                    input("Press Enter to measure. ")
                except EOFError:
                    raise ValueError("nobody is there to press Enter; use --yes") from None
            with progress_bar("Measuring") as show:
                gathered.append(gather(session, step, show))
    return procedure.evaluate(gathered)


def _from_files(launch: Launch, names: list[str], known: dict[str, float]) -> Outcome:
    from app.pipeline.excerpt import Excerpt

    gathered = []
    for name in names:
        with Excerpt(Path(name), launch.options) as excerpt:
            procedure = _told(excerpt.instrument.procedure(), known)
            gathered.append(next(excerpt.batches(size=2000)))
    if len(gathered) != len(procedure.steps) or min(map(len, gathered)) < procedure.fewest_frames:
        raise ValueError(
            f"this calibration takes {len(procedure.steps)} files of at least {procedure.fewest_frames} frames"
        )
    return procedure.evaluate(gathered)


def _print(outcome: Outcome) -> None:
    import numpy as np

    for check in outcome.checks:
        low, middle, high = (
            np.nanpercentile(check.values, [0, 50, 100]) if np.isfinite(check.values).any() else [np.nan] * 3
        )
        verdict = "pass" if check.passed.all() else f"{(~check.passed).sum()} FAIL"
        print(
            f"{check.title:24}{low:9.3g} to {high:<9.3g} median {middle:<9.3g}",
            f"allowed {check.low:g} to {check.high:g}: {verdict}",
        )
    print("Rows drive and columns sense; . passed, X failed:")
    for number, line in enumerate(outcome.as_map(np.array(outcome.calibration.passed)), 1):
        print(f"{number:3}", *(" " if np.isnan(each) else "." if each else "X" for each in line))
    print(outcome.remark, outcome.verdict(), sep=("\n" if outcome.remark else ""))
