"""Commands that make and judge networks."""

import importlib
import os
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from app.cli.common import Profile, Seed, progress_bar


def dataset(
    out: Annotated[Path, Option(help="The folder for the shards; an interrupted run goes on where it was.")],
    kind: Annotated[str, Argument(metavar="[belt|bench|ktc2023]")] = "belt",
    profile: Profile = None,
    recipe: Annotated[str | None, Option(help="Belt: bedside, paper. Bench: varied, paper. Galvanic: tank.")] = None,
    frames: Annotated[int, Option(min=20, max=20_000_000)] = 20_000,
    seed: Seed = 0,
    accurate: Annotated[bool, Option(help="Solve on the accurate mesh, as for a test set.")] = False,
    workers: Annotated[int | None, Option(min=1, help="Processes here; by default, one for each core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster instead.")] = None,
) -> None:
    """Simulate frames with their true images, for training."""
    from models.profiles import load_profile
    from models.shards import Manifest
    from simulator.dataset import choose_recipe, generate, missing_shards

    device = load_profile(profile or {"belt": "belt32", "bench": "bench16"}.get(kind, kind))
    manifest = Manifest(profile=device, recipe=choose_recipe(device, recipe), seed=seed, accurate=accurate)
    shards = missing_shards(out, manifest, frames)
    done = frames - sum(shards.values())
    with progress_bar("Simulating") as show:
        for count in generate(out, manifest, shards, scheduler, workers or os.process_cpu_count() or 1):
            done += count
            show(done / frames)
    print(f"{out} holds {frames} frames of the {manifest.recipe} recipe for {device.name}")


def train(
    data: Annotated[Path, Argument(help="A folder made by `ringscope dataset`.")],
    out: Annotated[Path, Option(help="The ONNX file to write; a checkpoint beside it lets a run resume.")],
    method: Annotated[str | None, Option(help="The design; by default, the device's best.")] = None,
    steps: Annotated[int | None, Option(min=1, help="By default, what the shipped network got.")] = None,
    seed: Seed = 0,
) -> None:
    """Train a network, on a GPU if there is one."""
    from models.network import Card
    from models.shards import DataSet
    from models.training.designs import DESIGNS
    from models.training.export import export
    from models.training.loop import Training

    frames = DataSet(data)
    profile = frames.manifest.profile
    designs = DESIGNS[profile.kind]
    method = method or next(iter(designs))
    if method not in designs:
        raise ValueError(f"no design {method!r} for a {profile.kind}; choose from: {', '.join(designs)}")
    out.parent.mkdir(parents=True, exist_ok=True)
    checkpoint = out.with_suffix(".checkpoint")
    training = Training(designs[method], frames, steps or designs[method].default_steps, seed, checkpoint)
    if training.step:
        print(f"Resuming at step {training.step} of {training.steps}")
    with progress_bar(f"Training {method}") as show:
        try:
            for _ in training.run():
                show(training.step / training.steps)
        except KeyboardInterrupt:
            print("Interrupted: the same command goes on from the last checkpoint")
            raise
    export(training.task, Card(design=method, profile=profile, training=training.record()), out)
    checkpoint.unlink()
    print(f"Wrote {out}")


def evaluate(
    subject: Annotated[Literal["belt", "self-check", "alarms", "bench", "tank"], Argument()] = "belt",
    out: Annotated[Path, Option(help="The folder for report.html and tables.json.")] = Path("evaluation"),
    count: Annotated[
        int | None, Option("--count", "--frames", min=1, help="Test frames, chests or random phantoms.")
    ] = None,
    method: Annotated[list[str] | None, Option(help="Only this one; may repeat.")] = None,
    data: Annotated[Path | None, Option(help="Test frames with their truth, in place of simulated ones.")] = None,
    snr: Annotated[list[float] | None, Option(help="Of the belt, in dB; may repeat.")] = None,
    hours: Annotated[float, Option(min=0, help="Healthy hours, in which to count false alarms.")] = 1,
    network: Annotated[Path | None, Option(help="Your own network, in place of the shipped ones.")] = None,
    seed: Seed = 0,
) -> None:
    """Score the belt's methods, ringnet's self-check, the alarms, the bench's methods or tank-net."""
    from app.evaluation.report import Trial
    from app.tables import as_text

    module = importlib.import_module(f"app.evaluation.{subject.replace('-', '_')}")
    out.mkdir(parents=True, exist_ok=True)
    with progress_bar("Evaluating") as show:
        report = module.evaluate(Trial(count, seed, method or [], data, snr or [], hours, network, show))
    report.save(out)
    print(as_text(report.printed), f"\nWrote {out / 'report.html'}", sep="\n")
