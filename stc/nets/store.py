"""Building networks from their descriptions, and keeping their weights."""

from collections.abc import Mapping
from pathlib import Path

import torch
from pydantic import ValidationError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from stc.core.errors import StcError, UsageError
from stc.core.files import write_atomically
from stc.core.models import SPOTTER, TPS, Description, Part, read_header
from stc.nets import shapes


def build(description: Description) -> nn.Module:
    """Each architecture is imported only when it is needed, since timm and torchvision take seconds to load."""
    network, classes = description.network, len(description.charset)
    if description.architecture == "recognizer":
        from stc.nets.recognizer.model import RecognizerNet

        return RecognizerNet(classes, **dict(shapes.RecognizerShape(**network)))
    if description.architecture == "detector":
        from stc.nets.detector.model import DetectorNet

        return DetectorNet(**dict(shapes.DetectorShape(**network)))
    if description.architecture == TPS:
        from stc.nets.tps.model import TpsNet

        return TpsNet(classes, **dict(shapes.TpsShape(**network)))
    if description.architecture == SPOTTER:
        from stc.nets.spotter.model import SpotterNet

        return SpotterNet(classes, **dict(shapes.SpotterShape(**network)))
    raise StcError(f"This stc has no architecture called {description.architecture!r}. Upgrade stc.")


def load(part: Part) -> nn.Module:
    return assemble(part.describe(), load_file(part.weights), part.weights)


def assemble(description: Description, weights: Mapping[str, Tensor], origin: Path) -> nn.Module:
    """The shapes are compared first, so that a wrong header cannot ask for more memory than its file's size."""
    try:
        with torch.device("meta"):
            wanted = {name: tensor.shape for name, tensor in build(description).state_dict().items()}
    except ValidationError:
        wanted = None
    if wanted and read_header(origin)["format_version"] == 1:  # it has no band head, and gets an untrained one
        wanted = {name: shape for name, shape in wanted.items() if not name.startswith("band.")}
    if wanted != {name: tensor.shape for name, tensor in weights.items()}:
        raise StcError(f"{origin}: the weights do not fit their description")
    net = build(description)
    net.load_state_dict(weights, strict=False)
    return net


@torch.no_grad()
def grow(net: nn.Module, count: int) -> None:
    """Add classes at the end of the classifier. Each starts near the mean of the old ones, and as the least likely."""
    layer = net.get_submodule("classifier")
    assert isinstance(layer, nn.Linear)
    rows = layer.weight.mean(0) + 0.1 * layer.weight.std() * torch.randn(count, layer.in_features)
    layer.weight = nn.Parameter(torch.cat([layer.weight, rows]))
    layer.bias = nn.Parameter(torch.cat([layer.bias, layer.bias.min().repeat(count)]))
    layer.out_features += count


def store(part: Part, net: nn.Module, description: Description) -> None:
    """Matrices are kept in half precision. Vectors are small, and a running variance can overflow it."""
    tensors = {name: (t.half() if t.ndim > 1 else t).cpu().contiguous() for name, t in net.state_dict().items()}
    part.onnx.unlink(missing_ok=True)  # it would be read in place of the new weights
    write_atomically(part.weights, save(tensors, description.to_metadata()))


def choose_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        return torch.device(next(device for device, there in present.items() if there))
    if not present.get(name):
        raise UsageError(f"No {name} device is available. Use --device cpu.")
    return torch.device(name)
