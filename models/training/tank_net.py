"""Tank-net. It draws a smooth field for each class of object, and gives each pixel to the highest.

The flaws that it trains with were sized on KTC2023's water reference and four training targets.
"""

import numpy as np
import torch
from torch import nn

from models.galvanic.segments import CONDUCTIVE, RESISTIVE, STEPS, label_points, similarity, window
from models.galvanic.tank_features import TankFeatures
from models.noise import heavy_tailed
from models.profiles import of_kind
from models.profiles.galvanic import GalvanicProfile
from models.shards import DataSet
from models.training.layers import gated_trunk, trunk_optimisers
from models.training.loop import Batch, Task, mixed_precision

_WIDTH, _DEPTH, _INPUT_MODES, _WAVES = 384, 6, 200, 26
_GROUPS = 8  # in a batch; each has one turn of the tank and one set of missing electrodes
_RANDOM_LOSSES = 40
_POINTS_PER_STEP = 768


def _waves(places: np.ndarray) -> np.ndarray:
    """(places, waves): cosines across the tank, the finer ones weaker."""
    orders = np.arange(_WAVES)
    return (np.cos(np.pi / 2 * (places[:, None] + 1) * orders) / np.sqrt(1 + orders / 2)).astype(np.float32)


class TankNet(Task):
    outputs = ("probabilities",)
    batch, default_steps, weight_bits = 1024, 4000, 8

    def __init__(self, data: DataSet, rng: np.random.Generator) -> None:
        super().__init__(data, rng)
        profile = of_kind(data.manifest.profile, GalvanicProfile)
        self._count = count = profile.electrodes.count
        self.arrays = {"modes": self._fit_modes(profile, data[np.arange(min(len(data), 20_000))], rng)}
        self._features = TankFeatures(profile, self.arrays["modes"])
        self.input_size = len(self.arrays["modes"]) + count
        # The contest's levels lose ever more of the first electrodes. Real tanks lose any.
        self._levels = [np.arange(count) < lost * count // 32 for lost in range(0, 14, 2)]
        self._mishaps = [
            np.isin(np.arange(count), rng.integers(count, size=rng.integers(1, 2 + count // 10)))
            for _ in range(_RANDOM_LOSSES)
        ]

        points = label_points(profile).ravel()
        basis = _waves(-points.imag)[:, :, None] * _waves(points.real)[:, None]
        centres = np.linspace(-0.875, 0.875, 8)
        blur = (window(centres[:, None] + points.imag)[:, None] * window(centres[:, None] - points.real)).reshape(
            64, -1
        )
        area = np.abs(points) / np.abs(points).sum()
        reach = window(centres[:, None] - STEPS).mean(axis=1)
        self.basis, self.area, self.blur, self.waves = (
            nn.Buffer(torch.tensor(each, dtype=torch.float32), persistent=False)
            for each in (
                basis.reshape(len(points), -1).T,
                area,
                (blur * area * np.pi / 4 / np.outer(reach, reach).reshape(-1, 1)).T,
                _waves(STEPS),
            )
        )
        self.trunk = gated_trunk(self.input_size, _WIDTH, _DEPTH)
        self.shapes = nn.Linear(_WIDTH, 2 * _WAVES**2)
        self.shapes.weight.data *= 0.1

    def make_optimisers(self) -> list[torch.optim.Optimizer]:
        return trunk_optimisers(self, self.trunk, rate=3e-3, decay=0.05)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        weights = self.shapes(self.trunk(features)).unflatten(1, (2, _WAVES, _WAVES))
        return self._logits(self.waves @ weights @ self.waves.T).softmax(dim=1)

    @staticmethod
    def _logits(fields: torch.Tensor) -> torch.Tensor:
        return torch.cat([torch.full_like(fields[:, :1], 3), fields], dim=1)

    def loss(self, features: torch.Tensor, points: torch.Tensor, classes: torch.Tensor) -> torch.Tensor:
        with mixed_precision():
            fields = self.shapes(self.trunk(features)).unflatten(1, (2, -1)) @ self.basis[:, points]
        logs = self._logits(fields.float()).log_softmax(dim=1)
        truth = torch.stack([classes == RESISTIVE, classes == CONDUCTIVE], dim=1).float()
        drawn = logs[:, 1:].exp()
        area, blur = (each[points] / self.area[points].sum() for each in (self.area, self.blur))
        score = similarity(truth @ blur, drawn @ blur, (truth * drawn) @ blur)
        return -5 * (logs.gather(1, classes[:, None].long()) @ area).mean() + 0.3 * (1 - score.mean())

    def prepare(self, records: np.ndarray, rng: np.random.Generator) -> Batch:
        points = np.sort(rng.choice(records["classes"][0].size, _POINTS_PER_STEP, replace=False))
        features, classes = [], []
        for group in np.array_split(records, _GROUPS):
            change, turned = self._turned(group, rng)
            losses = self._levels if rng.random() < 0.85 else self._mishaps
            off = losses[rng.integers(len(losses))]
            driven, sensed = (np.abs(pairs) @ off == 0 for pairs in (self._features.drives, self._features.senses))
            features.append(self._features(self._measured(change, rng), driven[:, None] & sensed))
            classes.append(turned.reshape(len(group), -1)[:, points])
        return {"features": np.concatenate(features), "points": points, "classes": np.concatenate(classes)}

    def _turned(self, records: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The tanks turned by whole electrodes, and perhaps mirrored."""
        spokes, sense, steps = records["classes"].shape[1], rng.choice([-1, 1]), rng.integers(self._count)
        order = (sense * np.arange(self._count) + steps) % self._count
        classes = records["classes"].take((sense * np.arange(spokes) + steps * spokes // self._count) % spokes, axis=1)
        return records["change"].take(order, axis=1).take(order, axis=2), classes

    def _fit_modes(self, profile: GalvanicProfile, records: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The principal changes, as the pattern sees them."""
        if len(set(profile.outline.semi_axes_mm)) > 1 or profile.outline.squareness != 2:
            raise ValueError("tank-net needs a round tank")
        plain = TankFeatures(profile, np.zeros((1, self._count, self._count)))
        changes = np.concatenate([self._turned(part, rng)[0] for part in np.array_split(records, 16)])
        changes = changes + rng.normal(0, 0.04, (len(changes), 1, 1)) * plain.resistance
        changes *= 1 - np.eye(self._count)  # the diagonal is the contacts'
        driven, sensed = (np.linalg.svd(pairs, full_matrices=False) for pairs in (plain.drives, plain.senses))
        seen = ((driven.Vh.T * driven.S).T @ changes @ (sensed.Vh.T * sensed.S)).reshape(len(changes), -1)
        weights = seen @ np.linalg.eigh(seen.T @ seen)[1][:, ::-1][:, : min(_INPUT_MODES, len(seen) // 4)]
        weights /= np.linalg.norm(weights, axis=0) * np.sqrt(len(seen))
        return np.tensordot(weights, changes, (0, 0)).astype(np.float32)

    def _measured(self, change: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """(frames, drives, senses) as hardware gives them: the water has drifted, and no amplifier is exact."""
        front, frames, count = self._features, len(change), self._count
        drives, senses, resistance = map(np.float32, (front.drives, front.senses, front.resistance))
        quality = np.exp(rng.uniform(-0.7, 0.7, (frames, 1, 1))).astype(np.float32)

        def error(size: np.ndarray | float, *shape: int) -> np.ndarray:
            return heavy_tailed((frames, *shape), rng) * (quality * size).astype(np.float32)

        def against_sink(matrix: np.ndarray) -> np.ndarray:
            potentials = drives @ matrix
            return potentials - potentials[..., np.arange(len(drives)), drives.argmin(axis=1), None]

        water = against_sink(resistance) + front.unit
        drift = np.exp(error(0.025, 1, 1))
        contacts = error(0.03 * front.unit, 1, count) * np.eye(count, dtype=np.float32)
        potentials = against_sink(drift * change + (drift - 1) * resistance + contacts)
        potentials *= 1 + error(np.where(front.noisy, 0.03, 0.005), 1, count)
        potentials += water * error(np.where(front.noisy, 1e-3, 1.2e-4), 1, count)
        loose = np.flatnonzero(front.noisy)
        potentials[..., loose] += error(front.unit * (0.012 + 0.2 * np.abs(drives[:, loose])), len(drives), len(loose))
        readings = (potentials.reshape(-1, count) @ senses.T).reshape(frames, len(drives), -1)
        readings *= (1 + error(0.008, len(drives), 1) + error(0.008, 1, 1)) * (1 + error(0.007, 1, len(senses)))
        readings += front.water.astype(np.float32) * error(3e-4, len(drives), 1)
        return readings + rng.standard_normal(readings.shape, np.float32) * (0.004 * front.unit * quality)
