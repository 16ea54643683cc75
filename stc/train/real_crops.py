"""Real crops for the recognisers: drawn from labelled sets, and varied each time they are used."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import cv2
import numpy as np

from stc.core.arrays import Box, Pixels
from stc.core.images import resize
from stc.data.cutting import cut_words
from stc.data.samples import LabelledCrop, LabelledSet
from stc.data.writing import CUT_MARGIN
from stc.effects.camera import Camera, CameraSettings
from stc.effects.canvas import to_planes
from stc.effects.chance import Dice
from stc.effects.warp import View, Warp
from stc.read.inputs import HEIGHT
from stc.score.crops import CropScore
from stc.synth.samples import Crop
from stc.text.scripts import language_of
from stc.train.labels import frames_needed
from stc.train.sets import Chosen, Sets, past_damage, spread
from stc.train.task import Figures

_SURROUNDINGS = 0.3  # of the text's height, kept around a word cut from a photo
_KEPT = 100_000  # crops of crop sets that stay in memory once they are decoded

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class RealCrop:
    """A column is stored transposed."""

    image: Pixels
    text: str
    vertical: bool
    border: float  # pixels of surroundings on each side

    @classmethod
    def of(cls, image: Pixels, text: str, border: float = 0) -> RealCrop:
        height, width = (side - 2 * border for side in image.shape)
        vertical = len(text) > 1 and height > width * (1.2 if language_of(text) == "zh" else 2)
        scale = min(1, 1.25 * HEIGHT / max(1, width if vertical else height))
        image = resize(image, round(image.shape[1] * scale), round(image.shape[0] * scale))
        return cls(cv2.transpose(image) if vertical else image, text, vertical, border * scale)

    @property
    def _box(self) -> Box:
        return self.border, self.border, self.image.shape[1] - self.border, self.image.shape[0] - self.border

    def plain(self) -> Crop:
        cut = round(0.7 * self.border)
        return self._upright(self.image[cut : self.image.shape[0] - cut, cut : self.image.shape[1] - cut])

    def varied(self, dice: Dice, camera: CameraSettings) -> Crop:
        left, top, right, bottom = self._box
        width, height = max(right - left, 1), max(bottom - top, 1)
        warp = Warp.sample(dice, width, height, dice.log_uniform(0.7, 1.35), 0.7)
        a, b, c, d = (height * dice.uniform(-0.04, 0.22 if self.border else 0.08) for _ in range(4))
        view = View(warp, self._box, (a, b, c, d), height=HEIGHT)
        if dice.chance(0.3):
            view.wobble(height / 50, dice.getrandbits(30))
        image = view.take(self.image, cv2.BORDER_REPLICATE)
        faults = Camera.sample(dice, camera, min(1, 16 / height + 0.15), 2 * float(image.std()))
        return self._upright(faults.apply(to_planes(255 - image if dice.chance(0.4) else image)))

    def _upright(self, image: Pixels) -> Crop:
        return Crop(cv2.transpose(image) if self.vertical else image, self.text, self.vertical)


class RealCrops:
    """The crops of all the training sets that a network can learn: of its characters, and fitting its frames."""

    def __init__(self, sets: Sets, charset: str, frames: int) -> None:
        self._sets = sets.mix({name: _usable(name, s, frozenset(charset), frames) for name, s in sets.training.items()})
        self._kept: dict[tuple[str, str], RealCrop] = {}

    def __bool__(self) -> bool:
        return bool(self._sets)

    def draw(self, dice: Dice) -> RealCrop:
        return past_damage(lambda: self._load(dice.choice(self._sets.draw(dice))))

    def _load(self, crop: RealCrop | LabelledCrop) -> RealCrop:
        if isinstance(crop, RealCrop):
            return crop
        loaded = self._kept.get(key := (crop.origin, crop.name)) or RealCrop.of(crop.load(grey=True), crop.text)
        if len(self._kept) < _KEPT:
            self._kept[key] = loaded
        return loaded


def _usable(name: str, labelled: LabelledSet, known: frozenset[str], frames: int) -> Sequence[RealCrop | LabelledCrop]:
    crops: Sequence[RealCrop | LabelledCrop] = labelled.crops or [
        RealCrop.of(*cut) for photo in labelled.photos for cut in cut_words(photo, _SURROUNDINGS, grey=True, askew=True)
    ]
    if not crops:
        log.warning("%s: has no text to train a recogniser on", name)
    fates = np.fromiter((2 if frames_needed(c.text) > frames else not known.issuperset(c.text) for c in crops), np.int8)
    for fate, reason in enumerate(("with characters that the run lacks", f"whose labels need over {frames} frames"), 1):
        if left_out := Chosen(crops, np.flatnonzero(fates == fate)):
            log.warning("%s: left out %d crops %s, such as %s", name, len(left_out), reason, left_out[0].text[:60])
    return Chosen(crops, np.flatnonzero(fates == 0))


def crop_checks(sets: Sets, most: int) -> dict[str, list[Crop]]:
    return {name: crops for name, labelled in sets.validation.items() if (crops := _validation_crops(labelled, most))}


def _validation_crops(labelled: LabelledSet, most: int) -> list[Crop]:
    stored = (Crop(crop.load(grey=True), crop.text) for crop in spread(labelled.crops, most))
    cuts = (cut for photo in spread(labelled.photos, most) for cut in cut_words(photo, CUT_MARGIN, grey=True))
    crops = islice(chain(stored, (Crop(image, text) for image, text, _ in cuts)), most)
    return [RealCrop.of(crop.image, crop.text).plain() for crop in crops]


def score_readings(pairs: Iterable[tuple[str, str]]) -> Figures:
    score = CropScore(pairs).to_json()
    return {key: score[key] for key in ("accuracy", "folded_accuracy", "cer", "one_minus_ned", "count")}
