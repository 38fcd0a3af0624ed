"""A lab's own belt, and the bench, from a profile to a network that the monitor loads."""

import json

import numpy as np
import pytest

from models.network import Card, Network
from models.profiles import built_in
from models.shards import DataSet
from tests.support import refusal, ringscope

torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    text = built_in()["belt32"].read_text()
    for old, new in (
        ("belt32", "lab16"),
        ("count = 32", "count = 16"),
        ("175, 122", "150, 110"),
        ("squareness = 2", "squareness = 2.6"),
        ('= "both"', '= "once"'),
    ):
        text = text.replace(old, new)
    (folder / "lab.toml").write_text(text)
    ringscope("dataset", "--profile", folder / "lab.toml", "--out", folder / "data", "--frames", 520, "--workers", 1)
    return folder


def test_a_lab_s_own_network_runs_in_the_monitor(lab):
    ringscope("train", lab / "data", "--out", net := lab / "net.onnx", "--steps", 12)
    assert "--network" in refusal("monitor", "sim:belt", "--headless", "--profile", lab / "lab.toml")
    assert "other outline, electrodes" in refusal("monitor", "sim:belt", "--headless", "--network", net)
    ringscope(
        "monitor",
        "sim:belt",
        "--headless",
        "--seconds",
        1,
        "--profile",
        lab / "lab.toml",
        "--network",
        net,
        "--record",
        lab / "a.ring",
    )
    ringscope("reconstruct", lab / "a.ring", "--out", lab / "a.npz")  # the recording knows its profile and network
    image = np.load(lab / "a.npz")["conductivity"][0]
    assert np.nanmean(image[28:36, 14:24]) > 1.5 * np.nanmean(image[48:51, 28:36])  # a lung, against the back


def test_a_cluster_fills_in_a_missing_shard_identically(lab):
    from distributed import LocalCluster

    first, last = sorted((lab / "data").glob("shard-*"))
    content, made = np.load(last), first.stat().st_mtime_ns
    last.unlink()
    with LocalCluster(
        n_workers=1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
    ) as cluster:
        ringscope(
            "dataset",
            "--profile",
            lab / "lab.toml",
            "--out",
            lab / "data",
            "--frames",
            520,
            "--scheduler",
            cluster.scheduler_address,
        )
    assert np.array_equal(np.load(last), content)
    assert first.stat().st_mtime_ns == made
    assert "another profile" in refusal("dataset", "--out", lab / "data")


def test_an_interrupted_run_ends_where_an_unbroken_one_does_and_exports_faithfully(lab):
    from models.training.export import export
    from models.training.loop import Training
    from models.training.ringnet import Ringnet

    def start(name):
        return Training(Ringnet, DataSet(lab / "data"), 4, 0, lab / name)

    unbroken, broken = start("a.checkpoint"), start("b.checkpoint")
    losses = list(unbroken.run())
    next(broken.run())
    broken.save()
    assert list(start("b.checkpoint").run()) == pytest.approx(losses[1:], rel=1e-4)

    export(
        task := unbroken.task,
        Card(design="ringnet", profile=unbroken.data.manifest.profile, training={}),
        lab / "b.onnx",
    )
    features = np.random.default_rng(0).normal(size=(5, task.input_size)).astype(np.float32)
    for ours, theirs in zip(Network(lab / "b.onnx")(features).values(), task(torch.tensor(features)), strict=True):
        np.testing.assert_allclose(ours, theirs.detach().numpy(), rtol=5e-3, atol=5e-3)


@pytest.mark.parametrize(
    ("kind", "design"),
    [
        ("belt", "cgan"),
        ("belt", "fcnn"),
        ("belt", "classifier"),
        ("bench", "facing-net"),
        ("bench", "paper-net"),
        ("bench", "fcnn"),
    ],
)
def test_every_design_learns(lab, kind, design):
    from models.training.designs import DESIGNS
    from models.training.loop import Training

    ringscope("dataset", kind, "--recipe", "paper", "--frames", 30, "--out", lab / kind)
    training = Training(DESIGNS[kind][design], DataSet(lab / kind), 8, 0, lab / f"{kind}-{design}")
    losses = list(training.run())
    assert min(losses[-2:]) < losses[0]
    if design == "paper-net":
        assert training.record()["parameters"] == 6_588_608


@pytest.mark.parametrize(
    ("arguments", "table"),
    [
        (
            ("belt", "--count", 17, "--snr", 60, "--method", "lbp", "--method", "cgan"),
            "Image quality and diagnostic value",
        ),
        (("self-check", "--count", 8), "Small lesions"),
        (("alarms", "--count", 1, "--hours", 0.01), "Events"),
    ],
)
def test_evaluate_writes_a_report(tmp_path, arguments, table):
    assert table in ringscope("evaluate", *arguments, "--out", tmp_path)
    assert json.loads((tmp_path / "tables.json").read_text())[table]
    assert table in (tmp_path / "report.html").read_text("utf-8")
