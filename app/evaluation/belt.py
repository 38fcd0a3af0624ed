"""Tables 3 and 4 of Sensors 23(18), 7774, for every method of the belt."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score, roc_curve

from app.evaluation.report import Report, Trial
from app.evaluation.subjects import load_methods
from app.tables import Row
from models.belt.methods import ALGEBRAIC, NETWORKS
from models.belt.scores import image_scores
from models.belt.tissues import ELLIPSES, findings_of
from models.network import WEIGHTS, Network
from models.noise import add_noise
from models.profiles import of_kind
from models.profiles.belt import BeltProfile, both_ways
from simulator.belt.phantom import random_ellipses, table_chest
from simulator.belt.samples import sample
from simulator.belt.wear import Wear

_SLOW_METHOD_FRAMES = 34


def finding_scores(result: dict[str, np.ndarray], labels: np.ndarray) -> Row:
    """In % of the frames. A frame is right if all four findings are."""
    right = ((result["findings"] > 0.5) == findings_of(labels)).all(axis=1)
    trusted = result["trusted"]
    return {
        "right": 100 * right.mean(),
        "right, trusted": 100 * np.mean(right & trusted),
        "wrong, trusted": 100 * np.mean(~right & trusted),
    }


def evaluate(trial: Trial) -> Report:
    loaded, methods, training = load_methods(trial, "belt32", NETWORKS, ALGEBRAIC)
    profile = of_kind(loaded, BeltProfile)
    rng = np.random.default_rng([trial.seed, 0x7E57])
    readings, truth, labels = _test_set(trial, profile, rng)
    classifier = Network(WEIGHTS / "belt" / "classifier.onnx")
    judge = (lambda pixels: classifier(pixels)["classes"]) if not profile.differences(classifier.card.profile) else None

    rows, first_images, first_scores = list[Row](), {}, {}
    levels = trial.snr_db or [60, 30, 10]
    for level, snr_db in enumerate(levels):
        noisy = add_noise(readings, snr_db, rng)
        for name, method in methods.items():
            trial.progress(0.6 + 0.4 * len(rows) / len(methods) / len(levels))
            chosen = slice(None, None, max(1, len(labels) // _SLOW_METHOD_FRAMES) | 1 if name == "lm" else 1)
            result, chests = method(noisy[chosen]), labels[chosen] < ELLIPSES
            scores = image_scores(result["conductivity"], truth[chosen], profile)
            row: Row = {"method": name, "SNR": snr_db, "frames": len(chests)}
            for title, values in scores.items():
                row |= {title: values.mean(), f"{title} median": np.median(values), f"{title} sd": values.std()}
            row |= {"RMSE, chests": scores["RMSE"][chests].mean(), "CC, chests": scores["CC"][chests].mean()}
            if judge:
                row["AUC"] = np.mean(
                    [roc_auc_score(*pair) for pair in _one_versus_rest(judge(result["conductivity"]), labels[chosen])]
                )
            if "findings" in result:
                row |= finding_scores({key: values[chests] for key, values in result.items()}, labels[chosen][chests])
            rows.append(row)
            if not level:
                first_scores[name] = scores
                first_images[name] = (result["conductivity"], labels[chosen])

    report = Report("The belt's methods")
    origin = (
        f"from {trial.data.name}"
        if trial.data
        else "simulated on an ideal belt, on a finer mesh than any training frame"
    )
    report.text(
        f"{len(labels)} frames {origin}. RMSE is in σ/(ωε0); PSNR and SSIM use a range of 1.4 S/m and a 7 × 7 window."
    )
    report.table("Image quality and diagnostic value", rows)
    if training:
        report.table("Training", [*training, {"network": "classifier", **classifier.card.training}])
    report.figure(f"Histograms at {levels[0]:g} dB", _histograms(first_scores))
    if judge:
        report.figure(
            "The classifier's ROC, averaged over classes",
            _roc(
                {
                    name: (judge(pixels), known)
                    for name, (pixels, known) in ({"true images": (truth, labels)} | first_images).items()
                }
            ),
        )
    examples = np.linspace(0, len(labels) - 1, 7).astype(int)
    shown = add_noise(readings[examples], levels[0], rng)
    report.figure(
        "Examples, 0 to 1.5 S/m",
        _examples(
            {"truth": truth[examples]} | {name: each(shown)["conductivity"] for name, each in methods.items()}, profile
        ),
    )
    return report


def _test_set(
    trial: Trial, profile: BeltProfile, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if trial.data:
        with np.load(trial.data) as data:
            if not {"readings", "conductivity", "label"} <= set(data):
                raise ValueError(f"{trial.data} needs the keys readings, conductivity and label")
            return data["readings"], data["conductivity"].astype(np.float32), data["label"]
    labels, samples = np.arange(trial.count or 340) % (ELLIPSES + 1), []
    for done, label in enumerate(labels.tolist()):
        trial.progress(0.6 * done / len(labels))
        body = random_ellipses(rng) if label == ELLIPSES else table_chest(label, rng.uniform)
        samples.append(sample(profile, (label, body, Wear()), rng, accurate=True))
    pairs, truth = (np.array([each[key] for each in samples]) for key in ("readings", "conductivity"))
    return both_ways(pairs, profile.electrodes.count), truth.astype(np.float32), labels


def _one_versus_rest(classes: np.ndarray, labels: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    return [(labels == each, classes[:, each]) for each in np.unique(labels)]


def _histograms(scores: dict[str, dict[str, np.ndarray]]) -> Figure:
    figure = Figure((13, 1.3 * len(scores) + 0.6), layout="constrained")
    for line, (name, each) in zip(
        figure.subplots(len(scores), 4, sharex="col", squeeze=False), scores.items(), strict=True
    ):
        for axes, (title, values) in zip(line, each.items(), strict=True):
            axes.hist(values, 25)
            axes.set_title(f"{name}: {title}", size=9)
    return figure


def _roc(verdicts: dict[str, tuple[np.ndarray, np.ndarray]]) -> Figure:
    figure = Figure((7, 5), layout="constrained")
    false_alarms = np.linspace(0, 1, 201)
    axes = figure.subplots()
    for name, verdict in verdicts.items():
        curves = [np.interp(false_alarms, *roc_curve(*pair)[:2]) for pair in _one_versus_rest(*verdict)]
        axes.plot(false_alarms, np.mean(curves, axis=0), label=name)
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    axes.legend()
    return figure


def _examples(images: dict[str, np.ndarray], profile: BeltProfile) -> Figure:
    figure = Figure((13, 1.5 * len(images)), layout="constrained")
    for line, (name, pixels) in zip(figure.subplots(len(images), 7, squeeze=False), images.items(), strict=True):
        line[0].set_title(name, loc="left")
        for axes, image in zip(line, profile.outline.to_images(pixels), strict=True):
            axes.imshow(image[np.isfinite(image).any(axis=1)], vmin=0, vmax=1.5)
            axes.set_axis_off()
    return figure
