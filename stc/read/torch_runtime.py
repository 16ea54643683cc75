"""The runtime for a GPU, for a model with no ONNX copy, and for a network in training."""

import torch
from torch import nn

from stc.core.arrays import Array
from stc.core.models import Part
from stc.nets import store


class TorchRuntime:
    def __init__(self, net: nn.Module) -> None:
        self._net = net

    def __call__(self, inputs: dict[str, Array]) -> list[Array]:
        device = next(self._net.parameters()).device
        with torch.no_grad():
            outputs = self._net.infer(**{name: torch.tensor(array, device=device) for name, array in inputs.items()})  # type: ignore[operator]
        return [output.cpu().numpy() for output in outputs]


def open_torch(part: Part, device: str, threads: int | None) -> TorchRuntime:
    if threads:
        torch.set_num_threads(threads)
    return TorchRuntime(store.load(part).to(store.choose_device(device)).eval())
