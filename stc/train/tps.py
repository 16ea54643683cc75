"""Training the first paper's network (section IV.A)."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from stc.core.models import TPS, Description
from stc.nets.ctc import ctc_loss
from stc.nets.shapes import TpsShape
from stc.nets.tps.model import TpsNet
from stc.read.inputs import PREPROCESSING
from stc.read.reading import Pose
from stc.read.torch_runtime import TorchRuntime
from stc.read.tps import TpsRecognizer, squeeze
from stc.synth.samples import Crop
from stc.train.labels import encode
from stc.train.nine_step import PaperCrops, PaperSettings, PaperTask
from stc.train.optimiser import Paces
from stc.train.real_crops import score_readings
from stc.train.settings import Batched
from stc.train.task import Batch, Figures


class TpsSettings(PaperSettings):
    batch: Batched
    network: TpsShape


class Squeezed:
    """Batches of `images` (B, H, W), `labels` (B, L) and `lengths` (B)."""

    def __init__(self, crops: PaperCrops, size: int, model: Description) -> None:
        self._crops, self._size, self._model = crops, size, model
        self._classes = {character: i for i, character in enumerate(model.charset)}

    def __getitem__(self, number: int) -> Batch:
        crops = [self._crops(number * self._size + i) for i in range(self._size)]
        images = np.stack([squeeze(crop.image, self._model) for crop in crops])
        return {"images": torch.from_numpy(images), **encode([crop.text for crop in crops], self._classes)}


class TpsTask(PaperTask[TpsSettings]):
    net: TpsNet

    def fresh(self) -> Description:
        return Description(TPS, self.settings.network.model_dump(), PREPROCESSING[TPS])

    def frames(self) -> int:
        return self.net.frames

    def batched(self, crops: PaperCrops) -> Squeezed:
        return Squeezed(crops, self.settings.batch, self.description)

    def paces(self) -> Paces:
        """At Adam's usual rates, the rectifier twists the crop out of shape before the rest can read."""
        slowed = self.net.rectifier.points.parameters() if self.settings.optimiser.method != "adadelta" else ()
        return super().paces() + [(parameter, 0.01) for parameter in slowed]

    def loss(self, batch: Batch) -> Tensor:
        return ctc_loss(self.net(batch["images"]), batch["labels"], batch["lengths"])

    def score(self, samples: Iterable[Crop]) -> Figures:
        recognizer = TpsRecognizer(TorchRuntime(self.net), self.description)
        return score_readings((crop.text, recognizer.look(crop.image, Pose.of(crop.image)).text) for crop in samples)
