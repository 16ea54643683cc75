"""A run's state in one file: the network in full precision, the optimiser, and how far it has come."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import save
from torch import Tensor, nn

from stc.core.errors import StcError
from stc.core.files import write_atomically
from stc.core.models import FORMAT_VERSION, Description, read_header
from stc.train.optimiser import Optimiser


@dataclass(slots=True)
class Position:
    step: int = 0
    minutes: float = 0


@dataclass(frozen=True, slots=True)
class Checkpoint:
    path: Path

    def describe(self) -> Description | None:
        """None if it has not been written yet."""
        return Description.parse(read_header(self.path).get("description"), self.path) if self.path.exists() else None

    def write(self, description: Description, net: nn.Module, optimiser: Optimiser, position: Position) -> None:
        groups = {"net": net.state_dict(), "optimiser": optimiser.state()}
        tensors = {
            f"{group}/{key}": t.cpu().contiguous() for group, state in groups.items() for key, t in state.items()
        }
        header = {"format_version": FORMAT_VERSION, "description": asdict(description), "position": asdict(position)}
        write_atomically(self.path, save(tensors, {"stc": json.dumps(header, ensure_ascii=False)}))

    def read(self, group: str) -> dict[str, Tensor]:
        """The tensors of the `net` or of the `optimiser`."""
        with safe_open(self.path, "pt") as file:
            names = [name for name in file.keys() if name.startswith(f"{group}/")]  # noqa: SIM118
            return {name.removeprefix(f"{group}/"): file.get_tensor(name) for name in names}

    def restore(self, optimiser: Optimiser) -> Position:
        if not self.path.exists():
            return Position()
        try:
            optimiser.restore(self.read("optimiser"))
            return Position(**read_header(self.path)["position"])
        except (RuntimeError, LookupError, TypeError, ValueError) as error:
            raise StcError(f"{self.path}: it does not fit its description ({error})") from None
