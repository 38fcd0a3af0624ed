"""A network file that is damaged, or made for something else, is refused by its cause."""

import numpy as np
import pytest

from app.instruments import instrument_for
from app.instruments.interface import Options
from drivers.files.arrays import ArraySource
from models.network import WEIGHTS

RINGNET = WEIGHTS / "belt/ringnet.onnx"


def belt_with(network):
    return instrument_for(ArraySource("belt", np.ones((1, 992)), None), Options(network=network))


def flipped(content, place):
    return content[:place] + bytes([content[place] ^ 0x40]) + content[place + 1 :]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:-9],
        lambda content: content.replace(b"\n", b"\r\n"),
        lambda content: flipped(content, len(content) // 3),
        lambda content: flipped(content, len(content) - 100_000),
    ],
    ids=["empty", "half", "nearly whole", "line ends", "a weight", "an array"],
)
def test_a_damaged_network(tmp_path, damage):
    (path := tmp_path / "mine.onnx").write_bytes(damage(RINGNET.read_bytes()))
    with pytest.raises(ValueError, match=r"mine\.onnx is damaged"):
        belt_with(path)


@pytest.mark.parametrize(
    ("network", "cause"), [("bench/facing-net", "trained for a bench"), ("belt/classifier", "makes no images")]
)
def test_a_network_for_something_else(network, cause):
    with pytest.raises(ValueError, match=cause):
        belt_with(WEIGHTS / f"{network}.onnx")
