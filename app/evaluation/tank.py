"""Tank-net on the real targets of the Kuopio Tomography Challenge 2023, by the contest's own score."""

import re
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.io import loadmat

from app.evaluation.report import Report, Trial
from app.instruments.interface import Options
from app.pipeline.excerpt import Excerpt
from app.tables import Row
from models.galvanic.segments import score


def evaluate(trial: Trial) -> Report:
    if not trial.data or not (trial.data / "ref.mat").is_file():
        raise ValueError("give --data, a folder with the contest's ref.mat and, below it, its targets and their truths")
    options = Options("ktc2023", trial.network, reference=trial.data / "ref.mat")
    targets = _targets(trial.data)
    rows, images = list[Row](), []
    for data, truth_file in targets:
        trial.progress(len(rows) / len(targets))
        with Excerpt(data, options) as excerpt:
            segments = excerpt.instrument.reconstruct(next(excerpt.batches()), "tank-net")["segments"][0]
        images.append((truth := loadmat(truth_file)["truth"], segments))
        name = data.relative_to(trial.data)
        rows.append({"set": name.parts[0], "target": name.as_posix(), "score": score(truth, segments)})
    scores = {
        name: [row["score"] for row in rows if row["set"] == name]
        for name in sorted({row["set"] for row in rows}, key=str)
    }
    report = Report("Tank-net on KTC2023")
    report.text("Measured data. The training targets helped to size the simulated flaws; the others played no part.")
    report.table("Targets", rows)
    report.table(
        "Means", [{"set": name, "targets": len(each), "score": np.mean(each)} for name, each in scores.items()]
    )
    figure = Figure((1.3 * len(rows), 3), layout="constrained")
    for axes, image in zip(figure.subplots(2, len(rows), squeeze=False).T.flat, np.concatenate(images), strict=True):
        axes.imshow(image, vmin=0, vmax=2, interpolation="nearest")
        axes.set_axis_off()
    report.figure("The truth, above the result", figure)
    return report


def _targets(folder: Path) -> list[tuple[Path, Path]]:
    """Each dataN.mat that has its trueN.mat or N_true.mat beside it."""
    found = [
        (data, truth)
        for data in sorted(folder.rglob("data*.mat"))
        for name in (r"true\1", r"\1_true")
        if (truth := data.with_stem(re.sub(r"data(.*)", name, data.stem))).is_file()
    ]
    if not found:
        raise ValueError(f"{folder} has no dataN.mat with a trueN.mat or N_true.mat beside it")
    return found
