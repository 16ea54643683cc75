"""Running a network's `infer`: in ONNX Runtime on a CPU, or in torch."""

import os
import sys
from collections.abc import Callable
from ctypes.util import find_library
from functools import cache, partial
from typing import Any

from stc.core.arrays import Array
from stc.core.errors import StcError, require_choice
from stc.core.models import Part

type Runtime = Callable[[dict[str, Array]], list[Array]]

DEVICES = ("auto", "cpu", "cuda", "mps")


def check_device(device: str) -> str:
    """The device to use. One that was asked for by name must be there."""
    require_choice("device", device, DEVICES)
    if device == "auto":
        return "cuda" if _has_cuda() else "cpu"
    if device != "cpu":
        from stc.nets.store import choose_device

        choose_device(device)
    return str(device)


def open_runtime(part: Part, device: str, threads: int | None) -> Runtime:
    if device == "cpu" and part.onnx.is_file():
        return _open_onnx(part, threads)
    from stc.read.torch_runtime import open_torch

    return open_torch(part, device, threads)


@cache
def _has_cuda() -> bool:
    """Torch takes seconds to load, so it is asked only where a driver is installed."""
    if not (find_library("nvcuda") if sys.platform == "win32" else os.path.exists("/dev/nvidiactl")):
        return False
    import torch

    return torch.cuda.is_available()


def _open_onnx(part: Part, threads: int | None) -> Runtime:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or 0
    options.enable_mem_pattern = False  # it would keep a plan for every size of image
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4

    def guarded(call: Callable[..., Any], *arguments: object) -> Any:
        try:
            return call(*arguments)
        except Exception as error:  # ONNX Runtime's errors have no common base
            raise StcError(f"{part.onnx} failed ({error}). Delete it to read with {part.weights.name}.") from None

    session = guarded(onnxruntime.InferenceSession, part.onnx.read_bytes(), options, ["CPUExecutionProvider"])
    return partial(guarded, session.run, None)
