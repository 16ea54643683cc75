"""Training the first paper's network (section IV.A), on stored crops or on `nine-step` ones."""

import logging
from collections.abc import Iterable, Mapping

import numpy as np
import torch
from torch import Tensor

from stc.core.errors import UsageError
from stc.core.models import TPS, Description
from stc.core.output import some
from stc.core.recipes import Chance
from stc.effects.chance import Dice
from stc.effects.mls import deform
from stc.nets.ctc import ctc_loss
from stc.nets.shapes import TpsShape
from stc.nets.tps.model import TpsNet
from stc.read.inputs import PREPROCESSING
from stc.read.torch_runtime import TorchRuntime
from stc.read.tps import TpsRecognizer, squeeze
from stc.synth.nine_step import NineStep, NineStepSettings
from stc.synth.samples import Crop
from stc.train.labels import encode, frames_needed
from stc.train.optimiser import Paces
from stc.train.real_crops import RealCrops, score_readings, validation_crops
from stc.train.settings import Batched, TrainSettings
from stc.train.task import UNSEEN, Batch, Figures, Task

log = logging.getLogger(__name__)


class TpsSettings(TrainSettings):
    batch: Batched
    augment: Chance
    network: TpsShape
    synth: NineStepSettings


class Squeezed:
    """Batches of `images` (B, H, W), `labels` (B, L) and `lengths` (B)."""

    def __init__(self, settings: TpsSettings, engine: NineStep | None, real: RealCrops, model: Description) -> None:
        self._settings, self._engine, self._real, self._model = settings, engine, real, model
        self._classes = {character: i for i, character in enumerate(model.charset)}
        units = settings.synth.simple_units + settings.synth.wild_units
        self._rendered = units * engine.unit if engine and units else UNSEEN

    def crop(self, index: int) -> Crop:
        dice = Dice.of(~self._settings.seed, index)
        if self._engine and not (self._real and dice.chance(self._settings.real_share)):
            return self._engine[dice.randrange(self._rendered)]
        crop = self._real.draw(dice).plain()
        return Crop(deform(dice, crop.image), crop.text) if dice.chance(self._settings.augment) else crop

    def __getitem__(self, number: int) -> Batch:
        crops = [self.crop(number * self._settings.batch + i) for i in range(self._settings.batch)]
        images = np.stack([squeeze(crop.image, self._model) for crop in crops])
        return {"images": torch.from_numpy(images), **encode([crop.text for crop in crops], self._classes)}


class TpsTask(Task[TpsSettings]):
    measures = ("accuracy",)
    net: TpsNet

    def prepare(self) -> None:
        settings = self.settings
        engine = NineStep(settings.synth) if self.renders or self.checks_rendered else None
        characters = self.sets.characters().union(*(engine.words if engine and self.renders else ()))
        if not characters:
            raise UsageError("The labels of --data hold no text to learn.")
        self.start(Description(TPS, settings.network.model_dump(), PREPROCESSING[TPS]), characters)
        real = RealCrops(self.sets, self.description.charset, self.net.frames)
        if engine and self.renders:
            self._narrow(engine)
        elif not real:
            raise UsageError("No crop of --data is left to train on.")
        self.batches = Squeezed(settings, engine if self.renders else None, real, self.description)
        size = settings.validation_size
        self._checks = {name: crops for name, s in self.sets.validation.items() if (crops := validation_crops(s, size))}
        self._engine = engine if self.checks_rendered else None

    def _narrow(self, engine: NineStep) -> None:
        known = frozenset(self.description.charset)
        unfit = dict.fromkeys(w for w in engine.words if frames_needed(w) > self.net.frames or not known.issuperset(w))
        if unfit:
            reason = f"that need over {self.net.frames} frames, or characters that the run lacks"
            log.warning("Skipped %d words %s: %s", len(unfit), reason, some(unfit))
            engine.words = [word for word in engine.words if word not in unfit]
        if not engine.words:
            raise UsageError("No word is left to draw. Raise network.width, or change --lexicon.")

    def paces(self) -> Paces:
        """At Adam's usual rates, the rectifier twists the crop out of shape before the rest can read."""
        slowed = self.net.rectifier.points.parameters() if self.settings.optimiser.method != "adadelta" else ()
        return super().paces() + [(parameter, 0.01) for parameter in slowed]

    def loss(self, batch: Batch) -> Tensor:
        return ctc_loss(self.net(batch["images"]), batch["labels"], batch["lengths"])

    def checks(self) -> Mapping[str, Iterable[Crop]]:
        if not (engine := self._engine):
            return self._checks
        return {**self._checks, "rendered": (engine[UNSEEN + i] for i in range(self.settings.validation_size))}

    def score(self, samples: Iterable[Crop]) -> Figures:
        recognizer = TpsRecognizer(TorchRuntime(self.net), self.description)
        return score_readings((crop.text, recognizer(crop.image).text) for crop in samples)
