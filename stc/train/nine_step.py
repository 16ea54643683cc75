"""Training on the first paper's data (section IV): `nine-step` crops, or real ones with its augmentation."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from stc.core.errors import UsageError
from stc.core.models import Description
from stc.core.recipes import Chance
from stc.effects.chance import Dice
from stc.effects.mls import deform
from stc.synth.engine import report_skipped
from stc.synth.nine_step import NineStep, NineStepSettings
from stc.synth.samples import Crop
from stc.train.labels import can_learn
from stc.train.real_crops import RealCrops, crop_checks
from stc.train.settings import TrainSettings
from stc.train.task import UNSEEN, Batches, Task


class PaperSettings(TrainSettings):
    augment: Chance
    synth: NineStepSettings


class PaperCrops:
    def __init__(self, settings: PaperSettings, engine: NineStep | None, real: RealCrops) -> None:
        self._settings, self._engine, self._real = settings, engine, real
        units = settings.synth.simple_units + settings.synth.wild_units
        self._rendered = units * engine.unit if engine and units else UNSEEN

    def __call__(self, index: int) -> Crop:
        dice = Dice.of(~self._settings.seed, index)
        if self._engine and not (self._real and dice.chance(self._settings.real_share)):
            crop = self._engine[dice.randrange(self._rendered)]
            centres = [character.polygon[:, 0].mean() for character in crop.characters or ()]
            return replace(crop, centres=np.array(centres)) if len(centres) == len(crop.text) else crop
        crop = self._real.draw(dice).plain()
        return replace(crop, image=deform(dice, crop.image)) if dice.chance(self._settings.augment) else crop


class PaperTask[S: PaperSettings](Task[S]):
    """The network learns the characters of the labels and the lexicon."""

    measures = ("accuracy",)

    @abstractmethod
    def fresh(self) -> Description: ...

    @abstractmethod
    def frames(self) -> int:
        """The most that a crop can have."""

    @abstractmethod
    def batched(self, crops: PaperCrops) -> Batches: ...

    def prepare(self) -> None:
        settings = self.settings
        engine = NineStep(settings.synth) if self.renders or self.checks_rendered else None
        characters = self.sets.characters().union(*(engine.words if engine and self.renders else ()))
        if not characters:
            raise UsageError("The labels of --data hold no text to learn.")
        self.start(self.fresh(), characters)
        real = RealCrops(self.sets, self.description.charset, self.frames())
        if engine and self.renders:
            self._narrow(engine)
        elif not real:
            raise UsageError("No crop of --data is left to train on.")
        self.batches = self.batched(PaperCrops(settings, engine if self.renders else None, real))
        self._checks = crop_checks(self.sets, settings.validation_size)
        self._engine = engine if self.checks_rendered else None

    def _narrow(self, engine: NineStep) -> None:
        known, frames = frozenset(self.description.charset), self.frames()
        unfit = dict.fromkeys(word for word in engine.words if not can_learn(word, known, frames))
        report_skipped(unfit, f"that need over {frames} frames, or characters that the run lacks")
        engine.words = [word for word in engine.words if word not in unfit]
        if not engine.words:
            raise UsageError("No word is left to draw. Give --lexicon shorter words.")

    def checks(self) -> Mapping[str, Iterable[Crop]]:
        if not (engine := self._engine):
            return self._checks
        return {**self._checks, "rendered": (engine[UNSEEN + i] for i in range(self.settings.validation_size))}
