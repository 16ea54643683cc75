"""Muon for hidden kernels and AdamW for the rest, under one schedule."""

import torch
from torch import Tensor, nn

from stc.train.task import OptimiserSettings


def _matrix(kernel: Tensor) -> Tensor:
    """A channels-last kernel as outputs x inputs, on the same memory: torch's Muon takes matrices only."""
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


class Optimiser:
    def __init__(self, net: nn.Module, kernels: list[nn.Parameter], settings: OptimiserSettings) -> None:
        self._net, self._settings = net, settings
        self._kernels = [(kernel, _matrix(kernel.detach())) for kernel in kernels]
        taken = set(map(id, kernels))
        self._parts: dict[str, torch.optim.Optimizer] = {
            "muon": torch.optim.Muon([m for _, m in self._kernels], weight_decay=settings.weight_decay, ns_steps=4),
            "adam": torch.optim.AdamW(
                [p for p in net.parameters() if id(p) not in taken], betas=(0.9, 0.99), weight_decay=0.01, fused=True
            ),
        }

    def step(self, number: int, progress: float) -> None:
        """Use the gradients. The rate warms up, holds, then falls in a line to zero as `progress` reaches 1."""
        settings = self._settings
        factor = min(1, (number + 1) / settings.warmup, (1 - progress) / settings.decay)
        nn.utils.clip_grad_norm_(self._net.parameters(), settings.clip, foreach=True)
        for kernel, matrix in self._kernels:
            matrix.grad = None if kernel.grad is None else _matrix(kernel.grad)
        for part, rate in zip(self._parts.values(), (settings.muon_rate, settings.adam_rate), strict=True):
            part.param_groups[0]["lr"] = rate * factor
            part.step()
        self._net.zero_grad()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{name}.{index}.{key}": tensor
            for name, part in self._parts.items()
            for index, tensors in part.state_dict()["state"].items()
            for key, tensor in tensors.items()
        }

    def restore(self, tensors: dict[str, Tensor]) -> None:
        for name, part in self._parts.items():
            whole, parameters = part.state_dict(), part.param_groups[0]["params"]
            for path, tensor in tensors.items():
                owner, index, key = path.split(".")
                if owner == name:
                    # Fused AdamW walks memory in order, so a state must be laid out as its parameter is.
                    like = torch.empty_like(parameters[int(index)]).copy_(tensor) if tensor.ndim else tensor
                    whole["state"].setdefault(int(index), {})[key] = like
            part.load_state_dict(whole)
