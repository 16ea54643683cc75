"""The model folder. Each part is NAME.safetensors, which describes itself, and may have a NAME.onnx copy."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

from safetensors import SafetensorError, safe_open

from stc.core.errors import StcError, UsageError

FORMAT_VERSION = 1
BUILT_IN = Path(__file__).parent.parent / "weights"
PRIOR_FILE = "prior.npz"

PartName: TypeAlias = Literal["recognizer", "detector"]


@dataclass(frozen=True, slots=True)
class Description:
    """All that is needed to rebuild a network and feed it, kept in the header of its weights."""

    architecture: str
    network: dict[str, Any]  # the arguments of its constructor
    preprocessing: dict[str, Any]
    charset: str = ""  # class i is charset[i]
    training: dict[str, Any] = field(default_factory=dict)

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
        try:
            return Description(**fields)
        except TypeError:
            raise StcError(f"{self.weights}: its header does not describe an stc model") from None


def read_header(path: Path) -> dict[str, Any]:
    """What stc stored in a safetensors file's metadata, less the format version, which is checked."""
    try:
        with safe_open(path, "numpy") as file:
            fields: dict[str, Any] = json.loads(file.metadata()["stc"])
        version = fields.pop("format_version")
    except (OSError, SafetensorError, KeyError, TypeError, ValueError, AttributeError) as error:
        raise StcError(f"{path}: missing, damaged or not written by stc ({error})") from None
    if version != FORMAT_VERSION:
        raise StcError(f"{path} has format version {version}, and this stc reads {FORMAT_VERSION}. Upgrade stc.")
    return fields


def model_folder(model: str | Path | None) -> Path:
    return BUILT_IN if model is None or str(model) == "built-in" else Path(model)


def find_part(folder: Path, name: PartName) -> Part:
    """The part from this folder, or the built-in one if the folder holds only the other."""
    if not any(Part(folder, part).weights.is_file() for part in ("recognizer", "detector")):
        raise UsageError(f"{folder} is not a model folder: it has no recognizer.safetensors or detector.safetensors")
    return Part(folder if Part(folder, name).weights.is_file() else BUILT_IN, name)
