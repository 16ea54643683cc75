"""Training the built-in detector, on `street` scenes mixed with real photos."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

from stc.core.arrays import Array
from stc.core.errors import StcError, UsageError
from stc.core.models import Description
from stc.core.recipes import Amount, Chance, Settings
from stc.nets.detector.model import DetectorNet
from stc.read.detector import Detector
from stc.read.inputs import DETECTOR_INPUT
from stc.read.torch_runtime import TorchRuntime
from stc.score.counts import Counts
from stc.score.detection import Overlaps, count_detections
from stc.synth.samples import Scene
from stc.synth.street import Street, StreetSettings
from stc.train.scenes import Scenes
from stc.train.task import UNSEEN, Batch, Positive, Task, TrainSettings


class NetworkSettings(Settings):
    widths: Annotated[list[Positive], Field(min_length=4, max_length=4)]


class DetectorSettings(TrainSettings):
    batch: Annotated[int, Field(ge=2)]
    pasted: Chance
    imagenet: bool
    photo_cache_mb: Amount
    network: NetworkSettings
    synth: StreetSettings


class DetectorTask(Task[DetectorSettings]):
    name = "detector"
    net: DetectorNet
    batches: Scenes

    def __init__(self, settings: DetectorSettings) -> None:
        super().__init__(settings)
        if settings.synth.width % 32 or settings.synth.height % 32:
            raise UsageError("The detector trains on scenes whose synth.width and synth.height divide by 32.")
        for name, labelled in (self.training | self.validation).items():
            if labelled.crops:
                raise UsageError(f"{name} is a crop set. The detector needs photos, with polygons.")
        self.start(Description("detector", settings.network.model_dump(), DETECTOR_INPUT))
        self._street = Street(settings.synth)
        real = [list(labelled.photos) for labelled in self.training.values()]
        self.batches = Scenes(
            self._street, real, settings.real_share, settings.pasted, settings.batch, settings.photo_cache_mb
        )

    def initialise(self) -> None:
        if self.settings.imagenet and not self.settings.init:
            try:
                self.net.load_imagenet()
            except Exception as error:  # the hub's client has many errors, with no common base
                raise StcError(f"The ImageNet weights could not be had ({error}). Use --set imagenet=false.") from None

    def muon_parameters(self) -> list[nn.Parameter]:
        return [p for p in self.net.parameters() if p.ndim == 4 and min(p.shape[:2]) > 4]

    def loss(self, batch: Batch) -> Tensor:
        logits, thickness = (output.float() for output in self.net(batch["images"]))
        core, weight = batch["core"], batch["weight"]
        chance = logits.sigmoid() * weight
        dice = 1 - (2 * (chance * core).sum() + 1) / (chance.sum() + (core * weight).sum() + 1)
        entropy = F.binary_cross_entropy_with_logits(logits, core, weight)
        inside = (core * weight)[:, ::2, ::2]
        size = ((thickness - batch["thickness"][:, ::2, ::2]).abs() * inside).sum() / (inside.sum() + 1)
        return dice + 8 * entropy + 0.7 * size

    def validate(self) -> dict[str, dict[str, float]]:
        size, detector = self.settings.validation_size, Detector(TorchRuntime(self.net))
        checks = {name: (Scene(p.load(), p.words) for p in s.photos[:size]) for name, s in self.validation.items()}
        if not self.settings.val:
            checks["rendered"] = (self._street[UNSEEN + i] for i in range(size))
        return {
            name: sum(
                (count_detections(Overlaps(scene.words, detector(scene.image))) for scene in scenes), Counts()
            ).to_json()
            for name, scenes in checks.items()
        }

    def examples(self) -> Iterator[dict[str, Array]]:
        for i in range(48):
            yield {"image": self.batches.scene(UNSEEN + i).image[None]}
