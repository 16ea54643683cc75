"""The runtime for a GPU, for a model with no ONNX copy, and for a network in training."""

import threading
from collections import defaultdict
from concurrent.futures import Future
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from stc.core.arrays import Array
from stc.core.errors import StcError
from stc.core.models import Part
from stc.nets import store

_MOST_PIXELS = 16_000_000  # in one batch, until memory runs out


class _Request(NamedTuple):
    inputs: dict[str, Array]
    answer: Future[list[Array]]


class TorchRuntime:
    """Calls from several threads that wait at the same time, with images of one shape, run as one batch.

    Nothing is padded, so an image's result does not depend on the rest of its batch.
    """

    def __init__(self, net: nn.Module) -> None:
        self._net: Any = net
        self._waiting: dict[object, list[_Request]] = defaultdict(list)
        self._queue, self._device = threading.Lock(), threading.Lock()
        self._most_pixels = _MOST_PIXELS

    def __call__(self, inputs: dict[str, Array]) -> list[Array]:
        request = _Request(inputs, Future())
        kind = inputs["image"].shape, *(array.item() for array in inputs.values() if not array.ndim)
        with self._queue:
            self._waiting[kind].append(request)
        with self._device:
            with self._queue:
                requests = self._waiting.pop(kind, [])  # empty if another thread has just run this one
            try:
                self._run_all(requests)
            except BaseException as error:
                for unanswered in (r for r in requests if not r.answer.done()):
                    unanswered.answer.set_exception(error)
        return request.answer.result()

    def _run_all(self, requests: list[_Request]) -> None:
        while requests:
            pixels = requests[0].inputs["image"].size
            batch = requests[: max(1, self._most_pixels // pixels)]
            try:
                answers = self.run_batch([request.inputs for request in batch])
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise StcError("The GPU has too little free memory for one image. Use --device cpu.") from None
                self._most_pixels = len(batch) // 2 * pixels
                continue
            for request, answer in zip(batch, answers, strict=True):
                request.answer.set_result(answer)
            requests = requests[len(batch) :]

    def run_batch(self, inputs: list[dict[str, Array]]) -> list[list[Array]]:
        device = next(self._net.parameters()).device
        joined = inputs[0] | {"image": np.concatenate([each["image"] for each in inputs])}
        with torch.no_grad(), torch.autocast("cuda", torch.float16, enabled=device.type == "cuda"):
            outputs = self._net.infer(**{name: torch.tensor(array, device=device) for name, array in joined.items()})
        return [
            [t.numpy() for t in each] for each in self._net.unbatch([t.cpu() for t in outputs], joined["image"].shape)
        ]


def open_torch(part: Part, device: str, threads: int | None) -> TorchRuntime:
    if threads:
        torch.set_num_threads(threads)
    return TorchRuntime(store.load(part).to(store.choose_device(device)).eval())
