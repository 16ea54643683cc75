"""What the training loop needs from an architecture."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from stc.core.arrays import Array
from stc.core.errors import StcError, UsageError
from stc.core.models import PARTS, Description, Part, PartName, model_folder
from stc.core.output import some
from stc.nets import store
from stc.train.checkpoint import Checkpoint
from stc.train.optimiser import Paces
from stc.train.sets import Sets
from stc.train.settings import TrainSettings

type Batch = dict[str, Tensor]
type Figures = dict[str, float]

UNSEEN = 1 << 60  # sample numbers that no step reaches

log = logging.getLogger(__name__)


class Batches(Protocol):
    """A batch depends only on the recipe and its number. This is sent to workers, so it holds no network."""

    def __getitem__(self, number: int) -> Batch: ...


class Task[S: TrainSettings](ABC):
    description: Description
    net: nn.Module
    batches: Batches
    measures: tuple[str, ...]  # the figures whose mean, over all validation sets, says which weights are best

    def __init__(self, settings: S, sets: Sets, checkpoint: Checkpoint) -> None:
        self.settings, self.sets, self.checkpoint = settings, sets, checkpoint
        torch.manual_seed(settings.seed)
        self.prepare()

    @abstractmethod
    def prepare(self) -> None:
        """Call `start`, and make the batches."""

    @property
    def name(self) -> PartName:
        return PARTS[self.description.architecture]

    @property
    def renders(self) -> bool:
        return not self.sets.training or self.settings.real_share < 1

    @property
    def checks_rendered(self) -> bool:
        """Whether to validate on unseen rendered samples."""
        return not self.sets.validation or (self.renders and not self.settings.val)

    def start(self, fresh: Description, characters: Collection[str] = ()) -> None:
        """Make the network: the checkpoint's, the one in `init`, or a fresh one. Those two learn the `characters`."""
        if resumed := self.checkpoint.describe():
            if not self.settings.init and resumed.network != fresh.network:
                raise UsageError("The checkpoint holds another network than the recipe. Start again with a new --out.")
            self.description = replace(resumed, preprocessing=fresh.preprocessing)
            self.net = store.assemble(self.description, self.checkpoint.read("net"), self.checkpoint.path)
            return
        part = self.initial_part(PARTS[fresh.architecture]) if self.settings.init else None
        base = part.describe() if part else fresh
        if base.architecture != fresh.architecture:
            raise UsageError(f"--init {self.settings.init} holds another network. Use --recipe {base.architecture}.")
        new = "".join(sorted(set(characters).difference(base.charset)))
        self.description = replace(base, charset=base.charset + new, preprocessing=fresh.preprocessing, training={})
        self.net = store.load(part) if part else store.build(self.description)
        if new and part:
            store.grow(self.net, len(new))
            self.description.training["grown"] = len(new)
        if new and base.charset:
            log.warning("The character set grows by %d: %s", len(new), some(new, 200))
        if not part:
            self.initialise()

    def initial_part(self, name: PartName) -> Part:
        part = Part(model_folder(self.settings.init), name)
        if not part.weights.is_file():
            raise UsageError(f"--init {self.settings.init}: there is no {part.weights.name} in it")
        return part

    def initialise(self) -> None:
        """Called once a network has been made with random weights."""

    def muon_parameters(self) -> list[nn.Parameter]:
        """The hidden layers' dense kernels and matrices. AdamW trains the rest."""
        return [p for p in self.net.parameters() if p.ndim == 4 and min(p.shape[:2]) > 4]

    def paces(self) -> Paces:
        """New classes hurry, or a short and gentle run would never learn them."""
        grown = self.description.training.get("grown", 0)
        return [(self.net.get_parameter("classifier.weight")[-grown:], 10)] if grown else []

    @abstractmethod
    def loss(self, batch: Batch) -> Tensor: ...

    @abstractmethod
    def checks(self) -> Mapping[str, Iterable[Any]]:
        """The samples of each validation set."""

    @abstractmethod
    def score(self, samples: Iterable[Any]) -> Figures: ...

    def validate(self, late: Callable[[], bool]) -> dict[str, Figures]:
        """Once it is `late`, each set gets just one more sample."""
        self.net.eval()
        return {name: self.score(_until(late, samples)) for name, samples in self.checks().items()}

    def examples(self) -> list[dict[str, Array]]:
        """Typical inputs of the network's `infer`, to trace it and calibrate its int8 copy. None, for no such copy."""
        return []

    def store_extras(self, folder: Path) -> None:
        """Write whatever else belongs to the model."""


def _until[T](late: Callable[[], bool], samples: Iterable[T]) -> Iterator[T]:
    for sample in samples:
        yield sample
        if late():
            return


def download(load: Callable[[], None]) -> None:
    try:
        load()
    except Exception as error:  # the hub's client has many errors, with no common base
        raise StcError(f"The ImageNet weights could not be had ({error}). Use --set imagenet=false.") from None
