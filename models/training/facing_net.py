"""The bench's own network. It draws a sharp mask and a smooth contrast for μa, and another pair for μs′.

It is trained on the paper's score as well as on the image. That score punishes a contrast that is too high
far more than one that is too low, so the network learns to hold back where the readings say little.
"""

import numpy as np
import torch
from torch import nn

from models.bench.features import facing_features
from models.bench.scan import DETECTOR, PIXELS, POSITIONS, SOURCE, add_noise, strength
from models.profiles import of_kind
from models.profiles.bench import BenchProfile
from models.shards import DataSet
from models.training.layers import disc_modes, gated_trunk, trunk_optimisers
from models.training.loop import Batch, Task, mixed_precision

_WIDTH, _DEPTH, _MODES, _GRID = 320, 5, 128, 24
_ANYWHERE, _WITHIN, _AROUND = 112, 20, 12  # points for each phantom, in each inclusion, and just outside it
_TYPICAL = (0.013, 1.3)


class FacingNet(Task):
    """Its input is the features, then the 2 × 2 matrix that takes pixels into the turned scan's frame."""

    outputs = ("contrast", "background")
    batch, default_steps = 1024, 3000

    def __init__(self, data: DataSet, rng: np.random.Generator) -> None:
        super().__init__(data, rng)
        self._floor = of_kind(data.manifest.profile, BenchProfile).noise_floor
        size = self._present(data[np.arange(2)], rng)[0].shape[1]
        self.input_size = size + 4
        steps = np.linspace(-1, 1, _GRID)
        grid = (steps + 1j * steps[:, None]).ravel()
        self.modes = nn.Buffer(disc_modes(grid / np.maximum(1.06, np.abs(grid)), _MODES))
        self.pixels = nn.Buffer(torch.tensor(np.stack([PIXELS.real, PIXELS.imag], axis=-1).reshape(-1, 2)).float())
        self.typical = nn.Buffer(torch.tensor(_TYPICAL).log())
        self.trunk = gated_trunk(size, _WIDTH, _DEPTH)
        self.shapes = nn.Linear(_WIDTH, 4 * _MODES)
        self.level = nn.Linear(_WIDTH, 2)
        self.shapes.weight.data *= 0.1

    def make_optimisers(self) -> list[torch.optim.Optimizer]:
        return trunk_optimisers(self, self.trunk, rate=4e-3, decay=0.25)

    def forward(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        state = self.trunk(inputs[:, :-4])
        points = self.pixels @ inputs[:, -4:].unflatten(1, (2, 2))
        return self._log_contrast(self._fields(state), points).exp(), self._log_background(state).exp()

    def _fields(self, state: torch.Tensor) -> torch.Tensor:
        return (self.shapes(state).unflatten(1, (4, _MODES)) @ self.modes).unflatten(2, (_GRID, _GRID))

    def _log_background(self, state: torch.Tensor) -> torch.Tensor:
        return self.typical + 0.3 * self.level(state)

    @staticmethod
    def _log_contrast(fields: torch.Tensor, points: torch.Tensor) -> torch.Tensor:
        """(n, 2, points)."""
        masks, heights = nn.functional.grid_sample(fields, points[:, None], padding_mode="border", align_corners=True)[
            :, :, 0
        ].chunk(2, dim=1)
        return torch.sigmoid(2 * masks - 4) * (1 + 0.15 * heights).clamp(-1.5, 2.3)

    def prepare(self, records: np.ndarray, rng: np.random.Generator) -> Batch:
        features, turn, sense = self._present(records, rng)
        points, truth, owner = _probe(records, rng)
        points = points * np.exp(-1j * turn[:, None])
        return {
            "features": features,
            "points": np.stack([points.real, sense[:, None] * points.imag], axis=-1, dtype=np.float32),
            "truth": truth,
            "outside": owner < 0,
            "background": records["background"],
            "inclusions": records["inclusions"],
        }

    def loss(self, **batch: torch.Tensor) -> torch.Tensor:
        with mixed_precision():
            state = self.trunk(batch["features"])
            fields = self._fields(state)
        contrast = self._log_contrast(fields.float(), batch["points"])
        offset = self._log_background(state.float()) - batch["background"].log()
        error = (contrast - batch["truth"].log()).abs()
        painted = error[..., :_ANYWHERE].mean() + 0.05 * error[..., _ANYWHERE:].mean()
        image = (contrast + offset[..., None]).exp()
        score = _smooth_score(image, batch["truth"], batch["outside"], batch["inclusions"])
        return 3.5 * painted + 1.5 * offset.abs().mean() - score

    def _present(self, records: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The scans with noise, imperfect fibres and missing channels, each turned and perhaps mirrored."""
        count = len(records)
        usual = rng.random((count, 1)) < 0.6
        level, floor = (np.where(usual, 1, np.exp(rng.uniform(-1.2, top, (count, 1)))) for top in (1.1, 0.7))
        coupling = (
            rng.normal(size=(count, 2, POSITIONS, 2))
            @ [1, 0.5j]
            * (~usual * rng.uniform(0, 0.17, (count, 1)) ** 2)[..., None]
        )
        readings = add_noise(
            records["readings"] * np.exp(coupling[:, 0, SOURCE] + coupling[:, 1, DETECTOR]),
            rng,
            level,
            floor * self._floor,
        )
        dead = rng.random((count, 2, POSITIONS)) < 0.04
        dead[::2, 1] = dead[::2, 0]
        missing = (
            dead[:, 0, SOURCE] | dead[:, 1, DETECTOR] | (rng.random(readings.shape) < rng.random((count, 1)) ** 4 / 4)
        )
        readings[missing & (rng.random((count, 1)) < 0.2)] = 0
        nudge = rng.choice([-1, 0, 0, 1], count)
        sense = rng.choice([-1, 1], count)
        # A phantom that is larger, clearer and slower in proportion gives the very same readings.
        scale = np.exp(rng.uniform(-0.08, 0.08, (count, 1))).astype(np.float32)
        records["ring"] *= scale ** [1, -1]
        records["background"] /= scale
        records["inclusions"][..., :3] *= scale[..., None]
        return *facing_features(readings, strength(readings, self._floor), records["ring"], nudge, sense), sense


def _probe(records: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points of the unit disc, the (n, 2, points) true contrasts there, and which inclusion each is in."""
    count, slots = records["inclusions"].shape[:2]
    x, y, radius, *contrasts, aspect, tilt = records["inclusions"].transpose(2, 0, 1)[..., None]
    scale = records["ring"][:, 0, None, None] / 2
    centre = (x + 1j * y) / scale
    radius = radius / scale
    stretch = np.sqrt(aspect)
    turn = np.exp(1j * tilt)

    def sunflower(number: int, inner: float = 0, outer: float = 1) -> np.ndarray:
        steps = np.arange(number) + rng.random()
        return (
            np.sqrt(inner + (outer - inner) * steps / number) * np.exp(2.39996j * steps + 7j * rng.random())
        ).astype(np.complex64)

    local = np.r_[sunflower(_WITHIN), sunflower(_AROUND, 1, 2.5)]
    near = centre + radius * turn * (local.real * stretch + 1j * local.imag / stretch)
    points = np.hstack([np.broadcast_to(sunflower(_ANYWHERE), (count, _ANYWHERE)), near.reshape(count, -1)])
    points /= np.maximum(1, np.abs(points))
    truth = np.ones((count, 2, points.shape[1]), np.float32)
    owner = np.full(points.shape, -1)
    for slot in range(slots):
        offset = (points - centre[:, slot]) / turn[:, slot]
        inside = np.hypot(offset.real / stretch[:, slot], offset.imag * stretch[:, slot]) < radius[:, slot]
        truth = np.where(inside[:, None], np.stack(contrasts, axis=1)[:, :, slot], truth)
        owner = np.where(inside, slot, owner)
    return points, truth, owner


def _smooth_score(
    image: torch.Tensor, truth: torch.Tensor, outside: torch.Tensor, inclusions: torch.Tensor
) -> torch.Tensor:
    """The mean CSD of `models.bench.scores`, from images in units of the true background, with a slope everywhere."""

    def within(values: torch.Tensor) -> torch.Tensor:
        return values[..., _ANYWHERE:].unflatten(2, (inclusions.shape[1], -1))[..., :_WITHIN]

    def step(value: torch.Tensor, contrast: torch.Tensor) -> torch.Tensor:
        product = value * torch.where(value > 0, contrast, 2 - contrast)
        return product / (product.abs() + 0.02).sqrt()

    low = (
        torch.where(outside[:, None, :_ANYWHERE], image[..., :_ANYWHERE], 1e3)
        .kthvalue(_ANYWHERE // 10, dim=2, keepdim=True)
        .values
    )
    high, true_high = (within(each).topk(3, dim=3).values.mean(dim=3) for each in (image, truth))
    counted = (inclusions[..., 3:5].mT > 1.2) & (true_high > 1.2)
    ratio = (high / low - 1) / (true_high - 1).clamp(min=0.2)
    contrast = 1 - (ratio - 1).abs()
    size = (
        1
        - (
            within(image - truth).square().mean(dim=3) / within(truth - 1).square().mean(dim=3).clamp(min=0.04) + 1e-6
        ).sqrt()
    )
    score = step(step(size, contrast), contrast)
    return ((score * counted).sum(dim=2) / counted.sum(dim=2).clamp(min=1)).mean()
