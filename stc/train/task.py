"""What the training loop needs from an architecture."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Generic, TypeAlias, TypeVar
from zlib import crc32

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.utils.data import Dataset

from stc.core.arrays import Array
from stc.core.errors import UsageError
from stc.core.models import Description, Part, PartName, model_folder
from stc.core.recipes import Amount, Chance, Settings
from stc.data.samples import LabelledSet, Sample
from stc.data.sets import Split, open_set
from stc.nets import store

Batch: TypeAlias = dict[str, Tensor]
Positive = Annotated[int, Field(ge=1)]

UNSEEN = 1 << 60  # sample numbers that no step reaches


class OptimiserSettings(Settings):
    muon_rate: Amount
    adam_rate: Amount
    weight_decay: Amount
    clip: Annotated[float, Field(gt=0)]
    warmup: Positive
    decay: Annotated[float, Field(gt=0, le=1)]


class TrainSettings(Settings):
    base: str
    seed: int = 0
    data: list[str] = Field(default_factory=list)
    val: list[str] = Field(default_factory=list)
    init: str = ""
    steps: Positive
    validate_every: Positive
    validation_size: Positive
    checkpoint_minutes: Amount
    holdout: Annotated[Chance, Field(lt=1)]
    real_share: Chance
    optimiser: OptimiserSettings
    network: Any


class Batches(Dataset[Batch]):
    """Batch `step` depends only on the recipe and `step`. It is sent to workers, so it holds no network."""


S = TypeVar("S", bound=TrainSettings)


class Task(ABC, Generic[S]):
    name: PartName
    description: Description
    net: nn.Module
    batches: Batches

    def __init__(self, settings: S) -> None:
        self.settings = settings
        torch.manual_seed(settings.seed)
        self.training: dict[str, LabelledSet] = {}
        self.validation = {path: _checked(path, "test") for path in settings.val}
        for path in settings.data:
            whole = _checked(path, "train")
            self.training[path] = self._slice(whole, held=False)
            held = self._slice(whole, held=True)
            if held.crops or held.photos:
                self.validation[f"{path} (held out)"] = held

    def _slice(self, whole: LabelledSet, held: bool) -> LabelledSet:
        """The slice depends on file names alone, so that both models, in every run, hold out the same photos."""

        def wanted(sample: Sample) -> bool:
            return (
                crc32(sample.name.rpartition("/")[2].encode(errors="replace")) / 2**32 < self.settings.holdout
            ) == held

        return LabelledSet([c for c in whole.crops if wanted(c)], [p for p in whole.photos if wanted(p)])

    def start(self, fresh: Description) -> None:
        """Make the network: a fresh one, or the one in the recipe's `init` folder."""
        if not (init := self.settings.init):
            self.description, self.net = fresh, store.build(fresh)
            return
        part = Part(model_folder(init), self.name)
        if not part.weights.is_file():
            raise UsageError(f"--init {init}: there is no {part.weights.name} in it")
        self.description, self.net = part.describe(), store.load(part)

    def initialise(self) -> None:
        """Called before a run's first step, and not when it resumes."""

    @abstractmethod
    def muon_parameters(self) -> list[nn.Parameter]:
        """The hidden layers' dense kernels. AdamW trains the rest."""

    @abstractmethod
    def loss(self, batch: Batch) -> Tensor: ...

    @abstractmethod
    def validate(self) -> dict[str, dict[str, float]]:
        """Scores for each validation set."""

    @abstractmethod
    def examples(self) -> Iterator[dict[str, Array]]:
        """Typical inputs of the network's `infer`, to trace it and to calibrate its int8 copy."""

    def store_extras(self, folder: Path) -> None:
        """Write whatever else belongs to the model."""


def _checked(path: str, split: Split) -> LabelledSet:
    labelled = open_set(Path(path), split)
    for sample in labelled.samples:
        sample.require_image()
    return labelled
