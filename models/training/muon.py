"""The Muon optimiser (Jordan et al., 2024): momentum, with all its singular values brought near one.

PyTorch's own always multiplies in bfloat16, which is 20 times slower on a processor that lacks it.
"""

from collections.abc import Iterable

import torch

from models.training.loop import mixed_precision

_MOMENTUM = 0.95
_POLYNOMIAL, _ROUNDS = (3.4445, -4.775, 2.0315), 4


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[torch.Tensor], rate: float, decay: float) -> None:
        super().__init__(matrices, {"lr": rate, "weight_decay": decay})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
            direction = _orthogonalised(matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM))
            like_adam = 0.2 * max(matrix.shape) ** 0.5
            matrix.mul_(1 - group["lr"] * group["weight_decay"]).sub_(direction, alpha=group["lr"] * like_adam)


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    linear, cubic, quintic = _POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-7)
    with mixed_precision():
        for _ in range(_ROUNDS):
            gram = matrix @ matrix.T
            matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
