"""Training the built-in detector, on `street` scenes mixed with real photos."""

from collections.abc import Iterable, Mapping
from typing import Annotated

from pydantic import Field
from torch import Tensor
from torch.nn import functional as F  # noqa: N812

from stc.core.arrays import Array
from stc.core.errors import UsageError
from stc.core.models import Description
from stc.core.recipes import Amount, Chance
from stc.nets.detector.model import DetectorNet
from stc.nets.shapes import DetectorShape
from stc.read.detector import Detector
from stc.read.inputs import PREPROCESSING
from stc.read.torch_runtime import TorchRuntime
from stc.score.counts import Counts
from stc.score.detection import Overlaps, count_detections
from stc.synth.samples import Scene
from stc.synth.street import Street, StreetSettings
from stc.train.photos import photo_checks, photo_sets
from stc.train.scenes import Scenes
from stc.train.settings import TrainSettings
from stc.train.task import UNSEEN, Batch, Figures, Task, download


class DetectorSettings(TrainSettings):
    batch: Annotated[int, Field(ge=2, le=1024)]
    pasted: Chance
    imagenet: bool
    photo_cache_mb: Amount
    network: DetectorShape
    synth: StreetSettings


class DetectorTask(Task[DetectorSettings]):
    measures = ("f1",)
    net: DetectorNet
    batches: Scenes

    def prepare(self) -> None:
        settings, real = self.settings, photo_sets(self.sets)
        if settings.synth.width % 32 or settings.synth.height % 32:
            raise UsageError("The detector trains on scenes whose synth.width and synth.height divide by 32.")
        self.start(Description("detector", settings.network.model_dump(), PREPROCESSING["detector"]))
        self._street = Street(settings.synth)
        self.batches = Scenes(
            self._street, real, settings.real_share, settings.pasted, settings.batch, settings.photo_cache_mb
        )

    def initialise(self) -> None:
        if self.settings.imagenet:
            download(self.net.load_imagenet)

    def loss(self, batch: Batch) -> Tensor:
        logits, thickness = (output.float() for output in self.net(batch["images"]))
        core, weight = batch["core"], batch["weight"]
        chance = logits.sigmoid() * weight
        dice = 1 - (2 * (chance * core).sum() + 1) / (chance.sum() + (core * weight).sum() + 1)
        entropy = F.binary_cross_entropy_with_logits(logits, core, weight)
        inside = (core * weight)[:, ::2, ::2]
        size = ((thickness - batch["thickness"][:, ::2, ::2]).abs() * inside).sum() / (inside.sum() + 1)
        return dice + 8 * entropy + 0.7 * size

    def checks(self) -> Mapping[str, Iterable[Scene]]:
        return photo_checks(self.sets, self._street if self.checks_rendered else None, self.settings.validation_size)

    def score(self, samples: Iterable[Scene]) -> Figures:
        detector = Detector(TorchRuntime(self.net))
        counts = (count_detections(Overlaps(scene.words, detector(scene.image))) for scene in samples)
        return sum(counts, Counts()).to_json()

    def examples(self) -> list[dict[str, Array]]:
        return [{"image": self.batches.scene(UNSEEN + i).image[None]} for i in range(48)]
