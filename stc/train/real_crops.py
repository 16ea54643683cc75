"""Real crops for the recogniser: cut from labelled sets, held in memory, and varied each time they are used."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2

from stc.core.arrays import Box, Pixels
from stc.core.images import resize
from stc.data.cutting import cut_words
from stc.data.samples import LabelledSet
from stc.effects.camera import Camera, CameraSettings
from stc.effects.canvas import to_planes
from stc.effects.chance import Dice
from stc.effects.warp import View, Warp
from stc.read.inputs import HEIGHT
from stc.synth.samples import Crop
from stc.text.scripts import language_of

_SURROUNDINGS = 0.3  # of the text's height, kept around a word cut from a photo


@dataclass(frozen=True, slots=True)
class RealCrop:
    """A column is stored transposed."""

    image: Pixels
    text: str
    vertical: bool
    border: float  # pixels of surroundings on each side

    @classmethod
    def of(cls, image: Pixels, text: str, border: float = 0) -> "RealCrop":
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


def cut_crops(labelled: LabelledSet) -> Iterator[RealCrop]:
    for crop in labelled.crops:
        yield RealCrop.of(crop.load(grey=True), crop.text)
    for photo in labelled.photos:
        yield from (RealCrop.of(*cut) for cut in cut_words(photo, _SURROUNDINGS, grey=True))
