"""Building blocks of our own networks."""

import numpy as np
import torch
from scipy.special import jnp_zeros, jv
from torch import nn

from models.training.muon import Muon


class GatedBlock(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)
        self.gate, self.value, self.out = (nn.Linear(width, width) for _ in range(3))

    def forward(self, state: torch.Tensor) -> torch.Tensor:
        normal = self.norm(state)
        return state + self.out(self.dropout(nn.functional.silu(self.gate(normal)) * self.value(normal)))


def gated_trunk(inputs: int, width: int, depth: int, dropout: float = 0) -> nn.Sequential:
    blocks = (GatedBlock(width, dropout) for _ in range(depth))
    return nn.Sequential(nn.Linear(inputs, width), *blocks, nn.LayerNorm(width))


def disc_modes(points: np.ndarray, count: int) -> torch.Tensor:
    """(count, points): the smoothest vibration modes of the unit disc, the finer ones weaker."""
    modes = [(0.0, 0, 0.0)] + [
        (root, order, phase)
        for order in range(24)
        for root in jnp_zeros(order, 16)
        for phase in ((0, np.pi / 2) if order else (0,))
    ]
    modes = sorted(modes, key=lambda mode: mode[0] + 0.5 * mode[1])[:count]
    shapes = np.array(
        [jv(order, root * np.abs(points)) * np.cos(order * np.angle(points) - phase) for root, order, phase in modes]
    )
    strength = np.array([[1 / (1 + root / 4)] for root, *_ in modes])
    return torch.tensor(shapes * strength / np.sqrt((shapes**2).mean(axis=1, keepdims=True)), dtype=torch.float32)


def trunk_optimisers(network: nn.Module, trunk: nn.Module, rate: float, decay: float) -> list[torch.optim.Optimizer]:
    """Muon for the trunk's matrices, which learn several times faster with it, and Adam for the rest."""
    matrices = [parameter for parameter in trunk.parameters() if parameter.ndim == 2]
    rest = [parameter for parameter in network.parameters() if all(parameter is not each for each in matrices)]
    return [Muon(matrices, rate, decay), torch.optim.AdamW(rest, rate, (0.9, 0.98), weight_decay=0.01, fused=True)]
