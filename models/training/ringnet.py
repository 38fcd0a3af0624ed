"""Ringnet. It draws smooth fields, one for each tissue, and gives each pixel to the highest.

The image therefore has sharp edges, though the network only ever predicts smooth things.
"""

from dataclasses import asdict

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss

from models.belt.pairs import contact, missing_pairs, pair_index
from models.belt.tissues import AIR, BONE, ELLIPSES, EXPIRED_LUNG, FAT, FLUID, FOREIGN, HEART, Tissue, findings_of
from models.belt.whitening import Whitener
from models.contact import OFF_CONTACT
from models.noise import add_hardware_flaws, add_noise, draw_gains
from models.profiles import of_kind
from models.profiles.belt import BeltProfile, pair_ends
from models.shards import DataSet
from models.training.layers import disc_modes, gated_trunk, trunk_optimisers
from models.training.loop import Batch, Task, mixed_precision, tensor

_WIDTH, _DEPTH, _MODES = 384, 6, 224
_PIXELS_PER_STEP = 256
_UNITS = torch.tensor([[1.0], [100.0]])  # of conductivity and permittivity
_TYPICAL = np.array([FAT, 66 - 0.7j, BONE, HEART, 0.75 * EXPIRED_LUNG, 0.75 * EXPIRED_LUNG, AIR, FLUID])


class Ringnet(Task):
    """For the bedside: trained with gain errors, crosstalk, dead electrodes and belts far from their place."""

    outputs = ("conductivity", "permittivity", "findings", "chest", "areas", "lung")
    batch, default_steps, dropout = 1024, 11_500, 0.1
    noise_quantiles: tuple[tuple[float, ...], tuple[float, ...]] = ((0, 0.17, 1), (8, 30, 62))  # of the SNR in dB

    def __init__(self, data: DataSet, rng: np.random.Generator) -> None:
        super().__init__(data, rng)
        profile = of_kind(data.manifest.profile, BeltProfile)
        outline, self.electrodes = profile.outline, profile.electrodes.count
        records = data[np.arange(min(len(data), 20_000))]
        in_contact = contact(records["readings"], self.electrodes).min(axis=1) > OFF_CONTACT
        bodies = records["readings"][in_contact & (records["label"] != FOREIGN)]
        bodies[::2] = self._renumber(bodies[::2], -np.arange(self.electrodes))
        self.whitener = Whitener.fit(self._amplify(bodies, rng))
        self.arrays = asdict(self.whitener)
        self.input_size = len(self.whitener.variance) + 1 + self.electrodes

        centres = outline.pixel_centres()[outline.mask()]
        self._opposite = np.lexsort((-centres.real, -centres.imag))  # each pixel's mirror image
        self._mirrored_share = 0.4 if profile.electrodes.first_deg % 180 == 0 else 0
        self.modes = nn.Buffer(disc_modes(outline.to_disc(centres), _MODES))
        self.sides = nn.Buffer(
            torch.tensor(np.c_[centres.real < 0, centres.real > 0] * (outline.pixel_mm / 10) ** 2).float()
        )
        self.units = nn.Buffer(_UNITS)
        self.typical = nn.Buffer(torch.tensor(np.array([-_TYPICAL.imag, _TYPICAL.real])).float() / _UNITS)
        self.temperature = nn.Buffer(torch.ones(()))
        self.trunk = gated_trunk(self.input_size + 1, _WIDTH, _DEPTH, self.dropout)
        self.shapes = nn.Linear(_WIDTH, (len(Tissue) + 2) * _MODES)
        self.values = nn.Linear(_WIDTH, 2 * len(Tissue))
        self.verdicts = nn.Linear(_WIDTH, 5)  # the four findings, and whether this is a chest
        for head in (self.shapes, self.values):
            head.weight.data *= 0.1

    def make_optimisers(self) -> list[torch.optim.Optimizer]:
        return trunk_optimisers(self, self.trunk, rate=5e-3, decay=0.15)

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, ...]:
        state = self.trunk(nn.functional.pad(features, (0, 1)))  # not mirrored
        images, tissues = self._draw(self.shapes(state).unflatten(1, (-1, _MODES)) @ self.modes, state)
        images = (images * self.units).clamp(min=0)
        shares = tissues.softmax(dim=1)
        verdicts = torch.sigmoid(self.verdicts(state) / self.temperature)
        areas = (shares[:, Tissue.AIR :] @ self.sides).transpose(1, 2).flatten(1)
        lung = shares[:, Tissue.RIGHT_LUNG] + shares[:, Tissue.LEFT_LUNG]
        return images[:, 0], images[:, 1].clamp(min=1), verdicts[:, :4], verdicts[:, 4], areas, lung

    def _draw(self, fields: torch.Tensor, state: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Both images, and the tissues' logits. The last two fields shade the images."""
        tissues, shading = fields.float().split([len(Tissue), 2], dim=1)
        values = self.typical + 0.1 * self.values(state).unflatten(1, (2, -1))
        return values @ tissues.softmax(dim=1) + 0.01 * shading, tissues

    def prepare(self, records: np.ndarray, rng: np.random.Generator) -> Batch:
        mirrored = rng.random(len(records)) < self._mirrored_share
        features, label = self._present(records, mirrored, rng)
        pixels = np.sort(rng.choice(len(self._opposite), _PIXELS_PER_STEP, replace=False))
        *maps, tissue = (
            np.where(mirrored[:, None], records[name][:, self._opposite[pixels]], records[name][:, pixels])
            for name in ("conductivity", "permittivity", "tissue")
        )
        return {
            "features": features,
            "pixels": pixels,
            "images": np.stack(maps, axis=1),
            "tissue": tissue ^ (mirrored[:, None] & (tissue >> 1 == Tissue.LEFT_LUNG >> 1)),
            "label": label,
            "findings": findings_of(label),
        }

    def loss(self, **batch: torch.Tensor) -> torch.Tensor:
        with mixed_precision():
            state = self.trunk(batch["features"])
            fields = self.shapes(state).unflatten(1, (-1, _MODES)) @ self.modes[:, batch["pixels"]]
        state = state.float()
        images, tissues = self._draw(fields, state)
        error = ((images - batch["images"].float() / self.units).square().mean(dim=2) + 1e-5).sqrt()
        tissue_loss = nn.functional.cross_entropy(tissues, batch["tissue"].long(), reduction="none").mean(dim=1)
        verdicts = self.verdicts(state)
        chest = (batch["label"] < ELLIPSES).float()
        finding_loss = binary_loss(verdicts[:, :4], batch["findings"].float(), reduction="none").sum(dim=1)
        return (
            (batch["label"] != FOREIGN) * (10 * error[:, 0] + 3 * error[:, 1])
            + chest * (tissue_loss + 0.25 * finding_loss)
            + 0.3 * binary_loss(verdicts[:, 4], chest, reduction="none")
        ).mean()

    def finish(self, held_out: np.ndarray, rng: np.random.Generator) -> None:
        """Calibrate the probabilities with one temperature."""
        features, label = self._present(held_out, np.zeros(len(held_out), bool), rng)
        chests = label < ELLIPSES
        logits = self.verdicts(self.trunk(tensor(features)))[chests, :4]
        truth = tensor(findings_of(label[chests])).float()
        self.temperature.fill_(min(np.geomspace(0.7, 4, 30), key=lambda each: binary_loss(logits / each, truth).item()))

    def _present(
        self, records: np.ndarray, mirrored: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The records as a device would deliver them, and their labels.

        Mirror images double the data. The network is told of them, so it still learns where the heart lies.
        """
        pairs, label = records["readings"].copy(), records["label"].copy()
        pairs[mirrored] = self._renumber(pairs[mirrored], -np.arange(self.electrodes))
        label = np.where(mirrored & (label < ELLIPSES), label % 4 * 4 + label // 4, label)
        self._mishandle(pairs, label, rng)
        snr_db = np.interp(rng.random(len(pairs)), *self.noise_quantiles)
        pairs = add_noise(self._amplify(pairs, rng), snr_db[:, None] + 3, rng)  # two readings make a pair
        missing = missing_pairs(pairs, contact(pairs, self.electrodes) < OFF_CONTACT)
        return np.c_[self.whitener(pairs, missing, self.electrodes)[0], 4 * mirrored.astype(np.float32)], label

    def _renumber(self, pairs: np.ndarray, electrodes: np.ndarray) -> np.ndarray:
        first, second = electrodes[np.array(pair_ends(self.electrodes))] % self.electrodes
        return pairs.take(pair_index(self.electrodes)[first, second], axis=-1)

    def _amplify(self, pairs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        spread = rng.choice([0.0, 0.7, 0.7, 0.7, 0.7, 1.5], (len(pairs), 1))  # 0.7 is drive and sense averaged
        gains = draw_gains((len(pairs), self.electrodes), rng, spread) * draw_gains((len(pairs), 1), rng, spread / 2)
        first, second = pair_ends(self.electrodes)
        pairs = pairs * gains.take(first, axis=1) * gains.take(second, axis=1)
        real = rng.random(len(pairs)) < 0.35
        pairs[real] = add_hardware_flaws(pairs[real], first, second, rng, rng.uniform(0.2, 1.4, (real.sum(), 1)))
        return pairs

    def _mishandle(self, pairs: np.ndarray, label: np.ndarray, rng: np.random.Generator) -> None:
        count = self.electrodes
        first, second = pair_ends(count)
        for frame in np.flatnonzero(rng.random(len(pairs)) < 0.03):  # the belt is far round the chest
            turn = rng.integers(max(2, count // 12) + 1, count // 2 + 1) * rng.choice([-1, 1])
            pairs[frame] = self._renumber(pairs[frame], np.arange(count) + turn)
            label[frame] = FOREIGN
        for _ in range(8):  # one or two leads are broken
            dead = rng.integers(count, size=rng.integers(1, 3))
            pairs[np.ix_(rng.random(len(pairs)) < 0.01, np.isin(first, dead) | np.isin(second, dead))] = 0


class IdealRingnet(Ringnet):
    """For the paper's task: noise is the only flaw."""

    default_steps, dropout, weight_bits = 7000, 0.0, 8
    noise_quantiles = (0, 0.2, 0.45, 1), (8, 15, 35, 66)

    def _amplify(self, pairs: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return pairs

    def _mishandle(self, pairs: np.ndarray, label: np.ndarray, rng: np.random.Generator) -> None:
        pass
