"""The model folder. Each part is NAME.safetensors, which describes itself, and may have a NAME.onnx copy."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from safetensors import SafetensorError, safe_open

from stc.core.errors import StcError, UsageError

FORMAT_VERSION = 2
BUILT_IN = Path(__file__).parent.parent / "weights"
PRIOR_FILE = "prior.npz"

TPS, SPOTTER = "tps-resnet-bilstm-ctc", "octave-spotter"

type PartName = Literal["recognizer", "detector", "spotter"]
PARTS: dict[str, PartName] = {"recognizer": "recognizer", "detector": "detector", TPS: "recognizer", SPOTTER: "spotter"}


@dataclass(frozen=True, slots=True)
class Description:
    """All that is needed to rebuild a network and feed it, kept in the header of its weights."""

    architecture: str
    network: dict[str, Any]  # the arguments of its constructor
    preprocessing: dict[str, Any]
    charset: str = ""  # class i is charset[i]
    training: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def parse(cls, fields: object, origin: Path) -> Description:
        kinds = {"architecture": str, "network": dict, "preprocessing": dict, "charset": str, "training": dict}
        if not isinstance(fields, dict) or {key: type(value) for key, value in fields.items()} != kinds:
            raise StcError(f"{origin}: its header does not describe an stc model")
        return cls(**fields)

    def to_metadata(self) -> dict[str, str]:
        return {"stc": json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, ensure_ascii=False)}


@dataclass(frozen=True, slots=True)
class Part:
    folder: Path
    name: PartName

    @property
    def weights(self) -> Path:
        return self.folder / f"{self.name}.safetensors"

    @property
    def onnx(self) -> Path:
        return self.folder / f"{self.name}.onnx"

    def describe(self) -> Description:
        fields = read_header(self.weights)
        del fields["format_version"]
        found = Description.parse(fields, self.weights)
        if PARTS.get(found.architecture) != self.name:
            raise StcError(f"{self.weights}: this stc has no {self.name} called {found.architecture!r}. Upgrade stc.")
        return found


def read_header(path: Path) -> dict[str, Any]:
    """What stc stored in a safetensors file's metadata. The format version is checked."""
    try:
        with safe_open(path, "numpy") as file:
            fields: dict[str, Any] = json.loads(file.metadata()["stc"])
        version = fields["format_version"]
    except (OSError, SafetensorError, KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise StcError(f"{path}: missing, damaged or not written by stc ({error})") from None
    if version not in range(1, FORMAT_VERSION + 1):
        raise StcError(f"{path} has format version {version}, and this stc reads 1 to {FORMAT_VERSION}. Upgrade stc.")
    return fields


def model_folder(model: str | Path | None) -> Path:
    return BUILT_IN if model is None or str(model) == "built-in" else Path(model)


def find_parts(folder: Path) -> dict[PartName, Part]:
    """The folder's spotter, or else a recogniser and a detector, of which the built-in model supplies a missing one."""
    own = {name: Part(folder, name) for name in PARTS.values() if Part(folder, name).weights.is_file()}
    if not own:
        raise UsageError(f"{folder} is not a model folder: it has no recognizer, detector or spotter.safetensors")
    if "spotter" not in own:
        return {"recognizer": Part(BUILT_IN, "recognizer"), "detector": Part(BUILT_IN, "detector"), **own}
    if len(own) > 1:
        raise UsageError(f"{folder} holds a spotter and another model. Give the spotter a folder of its own.")
    return own
