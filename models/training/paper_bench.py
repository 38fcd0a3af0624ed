"""The networks of Sensors 22(23), 9096, with the sizes that its authors' code gives."""

from typing import ClassVar

import numpy as np
import torch
from torch import nn

from models.bench.features import paper_features
from models.bench.phantom import Phantom
from models.bench.scan import PIXELS, add_noise, strength
from models.profiles import of_kind
from models.profiles.bench import BenchProfile
from models.shards import DataSet
from models.training.loop import Batch, Task, mixed_precision

_PIXEL_COUNT = PIXELS.size


def _leaky() -> nn.Module:
    return nn.LeakyReLU(0.2)


def _line(inputs: int, outputs: int, activation: nn.Module | None = None) -> nn.Sequential:
    return nn.Sequential(nn.Conv1d(inputs, outputs, 3, padding=1), nn.BatchNorm1d(outputs), activation or _leaky())


def _plane(*layers: nn.Conv2d | nn.ConvTranspose2d) -> nn.Sequential:
    return nn.Sequential(*(part for each in layers for part in (each, nn.BatchNorm2d(each.out_channels), _leaky())))


def _twice(inputs: int, width: int) -> tuple[nn.Conv2d, nn.Conv2d]:
    return nn.Conv2d(inputs, width, 3, padding=1), nn.Conv2d(width, width, 3, padding=1)


class BlockA(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.enter = nn.Sequential(
            nn.Conv1d(1, 16, 3, padding=1),
            _line(16, 16, nn.ELU()),
            _line(16, 64),
            nn.Conv1d(64, 64, 15, 15),
            _line(64, 64),
            _line(64, 64),
        )
        self.squeeze = nn.Sequential(_line(64, 32), nn.Flatten(), nn.Linear(512, 128), _leaky())
        self.frequency, self.diameter = (nn.Sequential(nn.Linear(1, 128), _leaky()) for _ in range(2))
        self.widen = nn.Sequential(
            nn.Linear(128, 512), _leaky(), nn.Unflatten(1, (32, 16)), _line(32, 32), nn.Conv1d(32, 64, 3, padding=1)
        )
        self.leave = nn.Sequential(nn.BatchNorm1d(64), _leaky(), _line(64, 16, nn.ReLU()), nn.Flatten())

    def forward(self, signal: torch.Tensor, ring: torch.Tensor) -> torch.Tensor:
        skip = self.enter(signal)
        return self.leave(
            skip + self.widen(self.squeeze(skip) * self.frequency(ring[:, :1]) * self.diameter(ring[:, 1:]))
        )


class Branch(nn.Module):
    """The background predictor and the domain transform of one coefficient."""

    def __init__(self) -> None:
        super().__init__()
        self.blocks_a = nn.ModuleList(BlockA() for _ in range(2))
        self.blocks_b = nn.ModuleList(
            nn.Sequential(nn.Conv1d(1, 16, 15, 15), nn.ReLU(), nn.Conv1d(16, 16, 1), nn.ReLU()) for _ in range(2)
        )
        self.background = nn.Sequential(nn.Linear(34, 16), nn.ReLU(), nn.Linear(16, 1), nn.Softplus())
        image = nn.Linear(512, _PIXEL_COUNT)
        nn.init.uniform_(image.weight, 0, 0.036)
        self.transform = nn.Sequential(nn.Linear(512, 512), nn.ReLU(), image)

    def forward(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        signals, ring = inputs[:, None, :-2].chunk(2, dim=2), inputs[:, -2:]
        summary = [block(signal).mean(dim=2) for block, signal in zip(self.blocks_b, signals, strict=True)]
        detail = [block(signal, ring) for block, signal in zip(self.blocks_a, signals, strict=True)]
        return self.transform(torch.cat(detail, dim=1)), self.background(torch.cat([*summary, ring], dim=1))


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.enter = _plane(*_twice(2, 8))
        self.downs = nn.ModuleList(
            _plane(nn.Conv2d(width // 2, width, 4, 2, 1), *_twice(width, width)) for width in (16, 32, 64, 128)
        )
        self.ups = nn.ModuleList(_plane(nn.ConvTranspose2d(2 * width, width, 4, 2, 1)) for width in (64, 32, 16, 8))
        self.joins = nn.ModuleList(_plane(*_twice(2 * width, width)) for width in (64, 32, 16, 8))
        self.leave = nn.Sequential(nn.Conv2d(8, 2, 1), nn.BatchNorm2d(2))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        maps = [self.enter(images)]
        for down in self.downs:
            maps.append(down(maps[-1]))
        state = maps.pop()
        for up, join in zip(self.ups, self.joins, strict=True):
            state = join(torch.cat([up(state), maps.pop()], dim=1))
        return torch.relu(self.leave(state) + images)


class PaperTask(Task):
    outputs: ClassVar[tuple[str, ...]] = ("contrast", "background")
    batch, weight_bits, input_size = 32, 8, 482

    def __init__(self, data: DataSet, rng: np.random.Generator) -> None:
        super().__init__(data, rng)
        self._floor = of_kind(data.manifest.profile, BenchProfile).noise_floor
        self.disc = nn.Buffer(torch.tensor(np.abs(PIXELS.ravel()) < 1).float())
        self.units = nn.Buffer(torch.tensor([0.01, 1]))

    def make_optimisers(self) -> list[torch.optim.Optimizer]:
        return [torch.optim.Adam(self.parameters(), 2e-4, (0.5, 0.999), fused=True)]

    def prepare(self, records: np.ndarray, rng: np.random.Generator) -> Batch:
        readings = add_noise(records["readings"], rng, floor=self._floor)
        images = np.array([Phantom.from_record(record).images() for record in records]).reshape(len(records), 2, -1)
        return {
            "features": paper_features(readings, strength(readings, self._floor), records["ring"]),
            "truth": np.nan_to_num(images / records["background"][..., None]).astype(np.float32),
            "true_background": records["background"],
        }

    def loss(self, features: torch.Tensor, truth: torch.Tensor, true_background: torch.Tensor) -> torch.Tensor:
        with mixed_precision():
            contrast, background = self(features)
        level_error = (background - true_background) / self.units
        return (contrast - truth).square().mean(dim=(0, 2)).sum() + level_error.square().mean(dim=0).sum()


class PaperNet(PaperTask):
    default_steps = 1750  # the paper's 7 epochs of 8,000
    steady_rate = True

    def __init__(self, data: DataSet, rng: np.random.Generator) -> None:
        super().__init__(data, rng)
        self.branches = nn.ModuleList(Branch() for _ in range(2))
        self.u_net = UNet().to(memory_format=torch.channels_last)

    def forward(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        images, backgrounds = zip(*(branch(inputs) for branch in self.branches), strict=True)
        contrast = self.u_net((torch.stack(images, dim=1) * self.disc).unflatten(2, PIXELS.shape))
        return contrast.flatten(2), torch.cat(backgrounds, dim=1) * self.units


class BenchFcnn(PaperTask):
    default_steps = 2000
    steady_rate = True

    def __init__(self, data: DataSet, rng: np.random.Generator) -> None:
        super().__init__(data, rng)
        self.layers = nn.Sequential(nn.Linear(self.input_size, 695), nn.Tanh(), nn.Linear(695, 2 * _PIXEL_COUNT + 2))

    def forward(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        outputs = self.layers(inputs)
        return outputs[:, :-2].unflatten(1, (2, -1)), outputs[:, -2:] * self.units
