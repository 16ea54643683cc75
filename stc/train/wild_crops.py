"""The built-in recogniser's training crops: `wild` ones, real ones, and some with no text."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from stc.effects.chance import Dice, Weighted
from stc.effects.mls import deform
from stc.read.inputs import HEIGHT
from stc.synth.samples import Crop
from stc.synth.wild import Wild
from stc.text.scripts import language_of
from stc.train.real_crops import RealCrops

_NO_TEXT = 0.012  # share of crops that are background alone, so that a false detection reads as nothing
# A long rendering costs more than it teaches, so one of twice this length, in its own heights, is used half as often.
_CHEAP = {"zh": 5.6, "am": 4.4, "en": 3.8}
_TRIES = 4


@dataclass(frozen=True, slots=True)
class WildCrops:
    wilds: Weighted[Wild]
    real: RealCrops
    real_share: float
    augment: float

    def __call__(self, index: int) -> Crop:
        dice = Dice.of(~self.wilds.items[0].settings.seed, index)
        wild = self.wilds.draw(dice)
        if dice.chance(self.real_share if self.real else 0):
            crop = self.real.draw(dice).varied(dice, wild.settings.camera)
            return replace(crop, image=deform(dice, crop.image)) if dice.chance(self.augment) else crop
        if dice.chance(_NO_TEXT):
            patch = wild.backgrounds.sample(dice, index, "wild").apply(dice.randint(24, 100), HEIGHT, grey=True)
            return Crop(patch, "")
        for attempt in range(_TRIES):
            crop = wild[_TRIES * index + attempt]
            if dice.random() * max(crop.image.shape[:2]) < _CHEAP[language_of(crop.text)] * min(crop.image.shape[:2]):
                break
        return _roughen(dice, crop)


def _roughen(dice: Dice, crop: Crop) -> Crop:
    """Faults of real crops that a stored set should not have: a box that shaves the ink, and burnt-out strokes."""
    image, centres, band = crop.image, crop.centres, crop.band
    if dice.chance(0.2):
        top, bottom, left, right = (dice.between(0, min(image.shape[:2]) // 12) for _ in range(4))
        image = image[top : image.shape[0] - bottom, left : image.shape[1] - right]
        corner = complex(top, left) if crop.vertical else complex(left, top)
        if centres is not None and band is not None:
            centres, band = centres - corner.real, band - corner
    if dice.chance(0.25):
        low, high = float(image.min()), float(image.max()) + 1
        curve = ((np.arange(256) - low) / (high - low)).clip(0, 1) ** dice.log_uniform(0.45, 2.2)
        image = cv2.LUT(image, (low + (high - 1 - low) * curve).astype(np.uint8))
    return Crop(image, crop.text, crop.vertical, centres, band=band)
