"""Muon in float32. Torch's own works in bfloat16, which many processors can only emulate, slowly."""

from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_ROUNDS = 4
_QUINTIC = 3.4445, -4.775, 2.0315  # Keller Jordan's: each round lifts small singular values towards 1


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, with each matrix's update made nearly orthogonal."""

    def __init__(self, matrices: list[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is None:
                continue
            momentum = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
            update = orthogonalise(matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM))
            rate = group["lr"] * max(1, matrix.shape[0] / matrix.shape[1]) ** 0.5
            matrix.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=rate)


def orthogonalise(matrix: Tensor) -> Tensor:
    """Newton-Schulz rounds, run on the small Gram matrix: the wide one is multiplied only at the start and the end."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    a, b, c = _QUINTIC
    unit = matrix / matrix.norm().clamp(min=1e-7)
    gram, factors = unit @ unit.T, []
    for left in reversed(range(_ROUNDS)):
        factors.append(factor := torch.addmm(gram, gram, gram, beta=b, alpha=c))
        factor.diagonal().add_(a)
        if left:
            gram = factor @ gram @ factor
    return torch.linalg.multi_dot([*reversed(factors), unit])
