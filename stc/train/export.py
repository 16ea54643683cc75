"""The int8 ONNX copy of a stored network."""

import logging
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from stc.core.arrays import Array
from stc.core.files import write_atomically
from stc.core.models import Part
from stc.nets import store
from stc.nets.recognizer.model import RecognizerNet
from stc.nets.recognizer.shortlist import Shortlist

# Seven-bit weights: with eight, x86 processors without VNNI overflow their 16-bit sums.
_WEIGHTS = {"per_channel": True, "reduce_range": True, "weight_type": quantization.QuantType.QInt8}


class _Inference(nn.Module):
    def __init__(self, net: nn.Module) -> None:
        super().__init__()
        self.net = net

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return self.net.infer(*inputs)  # type: ignore[operator]


class _Calibration:
    def __init__(self, examples: Iterable[dict[str, Array]]) -> None:
        self._examples = iter(examples)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._examples, None)


def export(part: Part, examples: list[dict[str, Array]]) -> None:
    """Convolutions get fixed ranges from the examples. The classifier is scaled per call, so its logits stay exact."""
    with tempfile.TemporaryDirectory() as scratch, _quiet():
        exact, fixed, final = (Path(scratch, f"{name}.onnx") for name in ("exact", "fixed", "final"))
        net: Any = store.load(part).eval()
        if isinstance(net, RecognizerNet):
            net.shortlist = _shortlist(net, part.describe().charset, examples)
        _trace(net, examples[0], exact)
        model = onnx.load(exact)
        _unshare(model.graph)
        onnx.save(model, exact)
        quantization.quantize_dynamic(exact, fixed, op_types_to_quantize=["MatMul"], **_WEIGHTS)
        quantization.quantize_static(
            fixed,
            final,
            _Calibration(examples),
            op_types_to_quantize=["Conv", "Relu", "Add", "Resize"],
            nodes_to_exclude=_float_nodes(onnx.load(fixed).graph, net.in_float),
            activation_type=quantization.QuantType.QUInt8,
            **_WEIGHTS,
        )
        write_atomically(part.onnx, final.read_bytes())


@torch.no_grad()
def _shortlist(net: RecognizerNet, charset: str, examples: list[dict[str, Array]]) -> Shortlist | None:
    if not Shortlist.pays(charset):
        return None
    seen: list[Tensor] = []
    with net.classifier.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs)):
        for example in examples:
            net.infer(*map(torch.tensor, example.values()))
    shortlist = Shortlist(net.classifier, charset)
    return shortlist if shortlist.is_safe(torch.cat(seen), net.classifier) else None


def _trace(net: nn.Module, example: dict[str, Array], path: Path) -> None:
    sizes = {"image": dict(enumerate(["batch", "a", "b", "c"]))}
    torch.onnx.export(
        _Inference(net).eval(),
        tuple(map(torch.tensor, example.values())),
        path,
        input_names=list(example),
        dynamic_axes=sizes,
        opset_version=17,
        dynamo=False,
    )


def _unshare(graph: onnx.GraphProto) -> None:
    """The exporter stores equal tensors once. A convolution whose bias is such an alias would stay in float."""
    stored = {tensor.name: tensor for tensor in graph.initializer}
    for node in [node for node in graph.node if node.op_type == "Identity" and node.input[0] in stored]:
        graph.initializer.append(stored[node.input[0]])
        graph.initializer[-1].name = node.output[0]
        graph.node.remove(node)


def _float_nodes(graph: onnx.GraphProto, layers: tuple[str, ...]) -> list[str]:
    """Those of these layers, and all that follow the last convolution."""
    last = max(i for i, node in enumerate(graph.node) if node.op_type == "Conv")
    return [n.name for i, n in enumerate(graph.node) if i > last or any(f"/{layer}/" in n.name for layer in layers)]


@contextmanager
def _quiet() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
