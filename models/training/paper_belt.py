"""The networks of Sensors 23(18), 7774. It gives their kind and their losses; the widths are ours."""

from typing import ClassVar

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss

from models.noise import add_noise
from models.profiles import of_kind
from models.profiles.belt import BeltProfile, both_ways
from models.profiles.parts import IMAGE_SIZE
from models.shards import DataSet
from models.training.loop import Batch, Task, mixed_precision


def _block(layer: nn.Conv2d | nn.ConvTranspose2d) -> nn.Sequential:
    return nn.Sequential(layer, nn.BatchNorm2d(layer.out_channels), nn.LeakyReLU(0.2))


def _down(inputs: int, outputs: int) -> nn.Sequential:
    return _block(nn.Conv2d(inputs, outputs, 4, 2, 1, bias=False))


def _up(inputs: int, outputs: int) -> nn.Sequential:
    return _block(nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=False))


class PaperTask(Task):
    outputs: ClassVar[tuple[str, ...]] = ("conductivity",)
    weight_bits = 8
    snr_db: ClassVar[float] = np.inf

    def __init__(self, data: DataSet, rng: np.random.Generator) -> None:
        super().__init__(data, rng)
        profile = of_kind(data.manifest.profile, BeltProfile)
        self.electrodes = profile.electrodes.count
        inside = np.flatnonzero(profile.outline.mask())
        typical = both_ways(data[np.arange(min(len(data), 2000))]["readings"], self.electrodes).imag
        self.input_size, self.pixels = typical.shape[1], len(inside)
        # The paper normalises each pair between two fillings. Batch norm undoes any such choice.
        self.middle, self.span = (nn.Buffer(torch.tensor(each)) for each in (typical.mean(axis=0), typical.std(axis=0)))
        self.inside = nn.Buffer(torch.tensor(inside))
        self.place = nn.Buffer(
            torch.zeros(IMAGE_SIZE**2, dtype=torch.long).index_put_((self.inside,), 1 + torch.arange(len(inside)))
        )

    def as_image(self, pixels: torch.Tensor) -> torch.Tensor:
        image = nn.functional.pad(pixels, (1, 0)).index_select(1, self.place)
        return image.unflatten(1, (1, IMAGE_SIZE, IMAGE_SIZE))

    def prepare(self, records: np.ndarray, rng: np.random.Generator) -> Batch:
        readings = add_noise(both_ways(records["readings"], self.electrodes), self.snr_db, rng)
        return {"readings": readings.imag, "truth": records["conductivity"].astype(np.float32)}


class Fcnn(PaperTask):
    batch, default_steps = 256, 3000

    def __init__(self, data: DataSet, rng: np.random.Generator) -> None:
        super().__init__(data, rng)
        size, width = self.input_size, 1024
        self.layers = nn.Sequential(
            nn.BatchNorm1d(size),
            nn.Linear(size, width),
            nn.BatchNorm1d(width),
            nn.ReLU(),
            nn.Linear(width, self.pixels),
        )

    def forward(self, readings: torch.Tensor) -> torch.Tensor:
        return self.layers((readings - self.middle) / self.span)

    def loss(self, readings: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
        with mixed_precision():
            return nn.functional.mse_loss(self(readings), truth)


class Generator(nn.Module):
    """A U-Net on the readings, which a dense layer has laid out as an image. Dropout is its only randomness."""

    def __init__(self, readings: int) -> None:
        super().__init__()
        self.lay_out = nn.Sequential(
            nn.Linear(readings, 512),
            nn.BatchNorm1d(512),
            nn.LeakyReLU(0.2),
            nn.Linear(512, 2048),
            nn.Unflatten(1, (8, 16, 16)),
        )
        self.enter = _up(8, 16)
        self.downs = nn.ModuleList([_down(16, 32), _down(32, 48), _down(48, 96)])
        self.ups = nn.ModuleList([nn.Sequential(_up(96, 48), nn.Dropout(0.2)), _up(96, 32), _up(64, 16)])
        self.leave = nn.Sequential(nn.Conv2d(32, 4, 3, padding=1), nn.PixelShuffle(2))

    def forward(self, readings: torch.Tensor) -> torch.Tensor:
        maps = [self.enter(self.lay_out(readings))]
        for down in self.downs:
            maps.append(down(maps[-1]))
        state = maps.pop()
        for up in self.ups:
            state = torch.cat([up(state), maps.pop()], dim=1)
        return self.leave(state)


class Cgan(PaperTask):
    """Pix2Pix: the generator's loss is BCE + 100 MSE + 100 L1, against a small patch discriminator."""

    batch, default_steps = 64, 2500

    def __init__(self, data: DataSet, rng: np.random.Generator) -> None:
        super().__init__(data, rng)
        self.generator = Generator(self.input_size)
        self.discriminator = nn.Sequential(
            nn.Conv2d(2, 16, 4, 4), nn.LeakyReLU(0.2), _down(16, 32), nn.Conv2d(32, 1, 3, padding=1)
        )
        self.to(memory_format=torch.channels_last)

    def make_optimisers(self) -> list[torch.optim.Optimizer]:
        rates = (self.generator, 2e-3), (self.discriminator, 1e-4)
        return [torch.optim.Adam(part.parameters(), rate, (0.5, 0.999), fused=True) for part, rate in rates]

    def forward(self, readings: torch.Tensor) -> torch.Tensor:
        return self.generator((readings - self.middle) / self.span).flatten(1).index_select(1, self.inside)

    def learn(self, **batch: torch.Tensor) -> float:
        readings, truth = batch["readings"], batch["truth"]
        table = ((readings - self.middle) / self.span).unflatten(1, (1, self.electrodes, -1))
        condition = nn.functional.interpolate(table, IMAGE_SIZE)

        def judged(pixels: torch.Tensor, real: bool) -> torch.Tensor:
            with mixed_precision():
                verdict = self.discriminator(torch.cat([self.as_image(pixels), condition], dim=1)).float()
            return binary_loss(verdict, torch.full_like(verdict, real))

        with mixed_precision():
            made = self(readings).float()
        error = made - truth
        losses = (
            lambda: judged(made, True) + 100 * (error.square() + error.abs()).mean(),
            lambda: judged(truth, True) + judged(made.detach(), False),
        )
        for optimiser, loss in zip(self.optimisers, losses, strict=True):
            optimiser.zero_grad()
            loss().backward()
            optimiser.step()
        return error.square().mean().item()


class NoisyFcnn(Fcnn):
    snr_db = 30


class NoisyCgan(Cgan):
    snr_db = 30


class Classifier(PaperTask):
    """The 17 classes from an image. It learns on true images, and then judges reconstructed ones."""

    outputs = ("classes",)
    batch, default_steps = 64, 1500

    def __init__(self, data: DataSet, rng: np.random.Generator) -> None:
        super().__init__(data, rng)
        self.input_size = self.pixels
        self.layers = nn.Sequential(
            _down(1, 16), _down(16, 32), _down(32, 48), _down(48, 48), nn.Flatten(), nn.Linear(768, 17)
        )

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.layers(self.as_image(pixels)).softmax(dim=1)

    def prepare(self, records: np.ndarray, rng: np.random.Generator) -> Batch:
        return {"image": records["conductivity"].astype(np.float32), "label": records["label"]}

    def loss(self, image: torch.Tensor, label: torch.Tensor) -> torch.Tensor:
        with mixed_precision():
            logits = self.layers(self.as_image(image))
        return nn.functional.cross_entropy(logits.float(), label.long())
