"""A run's state in one file: the network in full precision, the optimiser, and how far it has come."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors.torch import load_file, save
from torch import nn

from stc.core.errors import UsageError
from stc.core.files import write_atomically
from stc.core.models import FORMAT_VERSION, Description, read_header
from stc.train.optimiser import Optimiser

CHECKPOINT_FILE = "checkpoint.safetensors"


@dataclass(slots=True)
class Position:
    step: int = 0
    minutes: float = 0


def write(folder: Path, description: Description, net: nn.Module, optimiser: Optimiser, position: Position) -> None:
    groups = {"net": net.state_dict(), "optimiser": optimiser.state()}
    tensors = {f"{group}/{name}": t.cpu().contiguous() for group, state in groups.items() for name, t in state.items()}
    header = {"format_version": FORMAT_VERSION, "description": asdict(description), "position": asdict(position)}
    write_atomically(folder / CHECKPOINT_FILE, save(tensors, {"stc": json.dumps(header, ensure_ascii=False)}))


def restore(folder: Path, description: Description, net: nn.Module, optimiser: Optimiser) -> Position:
    path = folder / CHECKPOINT_FILE
    header = read_header(path)
    stored = Description(**header["description"])
    if (stored.network, stored.charset) != (description.network, description.charset):
        raise UsageError(f"{path} holds another network than the recipe asks for. Start a new run with another --out.")
    tensors = load_file(path)
    weights, state = (
        {name.removeprefix(group): t for name, t in tensors.items() if name.startswith(group)}
        for group in ("net/", "optimiser/")
    )
    net.load_state_dict(weights)
    optimiser.restore(state)
    return Position(**header["position"])
