"""A recipe's optimiser under its schedule: AdaDelta, Adam, or Muon for hidden kernels and AdamW for the rest."""

from typing import NoReturn

import torch
from torch import Tensor, nn

from stc.core.errors import StcError
from stc.train.muon import Muon
from stc.train.settings import OptimiserSettings

type Paces = list[tuple[Tensor, float]]  # weights, with how many times the usual distance they move in a step


def _matrix(kernel: Tensor) -> Tensor:
    """A channels-last kernel as outputs x inputs, on the same memory."""
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1) if kernel.ndim == 4 else kernel


class Optimiser:
    def __init__(self, net: nn.Module, kernels: list[nn.Parameter], paces: Paces, settings: OptimiserSettings) -> None:
        self._paces = [(weights.detach(), pace) for weights, pace in paces]
        self._settings, self._parameters = settings, list(net.parameters())
        self.param_groups = [{"params": self._parameters}]  # where a GradScaler looks for the gradients
        self._kernels = [(kernel, _matrix(kernel.detach())) for kernel in kernels if settings.method == "muon"]
        self._parts: dict[str, torch.optim.Optimizer]
        if settings.method == "adadelta":
            self._parts = {"adadelta": torch.optim.Adadelta(self._parameters, rho=settings.rho, eps=1e-8)}
        elif not self._kernels:
            self._parts = {"adam": torch.optim.Adam(self._parameters, fused=True)}
        else:
            taken = set(map(id, kernels))
            rest = [parameter for parameter in self._parameters if id(parameter) not in taken]
            self._parts = {
                "muon": Muon([matrix for _, matrix in self._kernels], settings.weight_decay),
                "adam": torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=0.01, fused=True),
            }

    def step(self, number: int, progress: float) -> None:
        """Use the gradients. The rate warms up, holds, then falls in a line to zero as `progress` reaches 1."""
        settings = self._settings
        factor = min(1, (number + 1) / settings.warmup, (1 - progress) / settings.decay if settings.decay else 1)
        if not nn.utils.clip_grad_norm_(self._parameters, settings.clip or 1e30).isfinite():
            self.diverged(f"A gradient was not finite at step {number}")
        for kernel, matrix in self._kernels:
            matrix.grad = None if kernel.grad is None else _matrix(kernel.grad)
        before = [weights.clone() for weights, _ in self._paces]
        for name, part in self._parts.items():
            part.param_groups[0]["lr"] = getattr(settings, f"{name}_rate") * factor
            part.step()
        for (weights, pace), start in zip(self._paces, before, strict=True):
            weights.lerp_(start, 1 - pace)

    def diverged(self, sign: str) -> NoReturn:
        rates = " and ".join(f"optimiser.{name}_rate" for name in self._parts)
        raise StcError(f"{sign}: training diverged. Lower {rates} with --set, and go on with --resume.")

    def state(self) -> dict[str, Tensor]:
        return {
            f"{name}.{index}.{key}": tensor
            for name, part in self._parts.items()
            for index, tensors in part.state_dict()["state"].items()
            for key, tensor in tensors.items()
        }

    def restore(self, tensors: dict[str, Tensor]) -> None:
        """The state of another method is left out."""
        if {path.partition(".")[0] for path in tensors} != self._parts.keys():
            return
        for name, part in self._parts.items():
            whole, parameters = part.state_dict(), part.param_groups[0]["params"]
            for path, tensor in tensors.items():
                owner, index, key = path.split(".")
                if owner == name:
                    # Fused AdamW walks memory in order, so a state must be laid out as its parameter is.
                    like = torch.empty_like(parameters[int(index)]).copy_(tensor) if tensor.ndim else tensor
                    whole["state"].setdefault(int(index), {})[key] = like
            part.load_state_dict(whole)
