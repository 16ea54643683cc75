"""The spotter's batches: whole scenes, rendered or real, scaled, turned and recoloured as in section 5.1."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import cv2
import numpy as np
import torch
from pydantic import Field
from torchvision.transforms.v2 import functional as colours

from stc.core.arrays import Array, Pixels
from stc.core.geometry import rectangle
from stc.core.images import resize
from stc.core.models import Description
from stc.core.page import Word
from stc.core.recipes import Amount, Chance, Settings
from stc.data.samples import LabelledPhoto
from stc.effects.chance import Dice, Weighted
from stc.read.spotter import SIDES, spotting_scale
from stc.synth.samples import Scene
from stc.synth.street import Street
from stc.train.labels import can_learn, encode
from stc.train.sets import past_damage
from stc.train.task import UNSEEN, Batch

Side = Annotated[int, Field(ge=SIDES[0], le=SIDES[-1])]

_GROUND = (124, 116, 104)
_LEAST_SIDE = 4  # pixels; a smaller word is a don't-care
_MOST_REGIONS = 64  # words of a scene that are segmented and read
_LOOSE = 0.12  # how far each side of a word's region strays from its box, in the box's shorter side


class SceneSettings(Settings):
    batch: Annotated[int, Field(ge=1, le=1024)]
    rendered: Annotated[int, Field(ge=0, le=UNSEEN)]
    sides: Annotated[list[Side], Field(min_length=1)]
    rotation: Annotated[Amount, Field(le=45)]
    brightness: Chance
    contrast: Chance
    hue: Annotated[Amount, Field(le=0.5)]


class SpotterScenes:
    def __init__(
        self,
        settings: SceneSettings,
        street: Street,
        real: Weighted[Sequence[LabelledPhoto]],
        real_share: float,
        model: Description,
    ) -> None:
        self._settings, self._street, self._real, self._real_share = settings, street, real, real_share if real else 0
        self._classes = {character: i for i, character in enumerate(model.charset)}
        self.rows, self.frames = model.network["region"]

    def can_learn(self, text: str) -> bool:
        return can_learn(text, self._classes, self.frames)

    def scene(self, dice: Dice, side: int) -> Scene:
        if dice.chance(self._real_share):
            scene = past_damage(lambda: Scene((photo := dice.choice(self._real.draw(dice))).load(), photo.words))
        else:
            scene = self._street[dice.randrange(self._settings.rendered or UNSEEN)]
        placed = _place(scene, dice.uniform(-1, 1) * self._settings.rotation, side)
        return Scene(self._recolour(dice, placed.image), placed.words)

    def _recolour(self, dice: Dice, image: Pixels) -> Pixels:
        settings, planes = self._settings, torch.tensor(image).permute(2, 0, 1)
        for adjust, middle, reach in (
            (colours.adjust_brightness, 1, settings.brightness),
            (colours.adjust_contrast, 1, settings.contrast),
            (colours.adjust_hue, 0, settings.hue),
        ):
            planes = adjust(planes, middle + dice.uniform(-reach, reach)) if reach else planes
        return planes.permute(1, 2, 0).numpy()

    def __getitem__(self, number: int) -> Batch:
        """`images` (B, H, W, 3). Rows of image number and box (N, 5): the words' `boxes`, and the `ignored` ones.

        For the words that are read, in order of image: `regions`, which are their boxes as loose as a detector's,
        `masks` (N, 2h, 2w) within those, `labels` and `lengths`. A length of 0 is a text that is not to be learnt.
        """
        dice = Dice.of(~self._street.settings.seed, number)
        side = dice.choice(self._settings.sides)
        scenes = [self.scene(dice, side) for _ in range(self._settings.batch)]
        images = np.full((len(scenes), *np.max([scene.image.shape for scene in scenes], 0)), _GROUND, np.uint8)
        rows: dict[str, list[Array]] = {"boxes": [], "ignored": [], "regions": []}
        masks, texts = [], []
        for owner, scene in enumerate(scenes):
            height, width = scene.image.shape[:2]
            images[owner, :height, :width] = scene.image
            for count, word in enumerate(dice.sample(scene.words, len(scene.words))):
                box = np.concatenate([word.polygon.min(0), word.polygon.max(0)]).clip(0, (width, height) * 2)
                shorter = (box[2:] - box[:2]).min()
                cared = not word.ignore and shorter >= _LEAST_SIDE
                rows["boxes" if cared else "ignored"].append(np.array([owner, *box]))
                if cared and count < _MOST_REGIONS:
                    region = box + [dice.uniform(-1, 1) * _LOOSE * shorter for _ in box]
                    rows["regions"].append(np.array([owner, *region]))
                    masks.append(self._mask(word, region))
                    texts.append(word.text if word.text and self.can_learn(word.text) else "")
        return {
            "images": torch.from_numpy(images),
            **{name: torch.from_numpy(np.array(boxes, np.float32).reshape(-1, 5)) for name, boxes in rows.items()},
            "masks": torch.from_numpy(np.array(masks, np.float32)),
            **encode(texts, self._classes),
        }

    def _mask(self, word: Word, region: Array) -> Pixels:
        """Drawn four times as fine and averaged, since fillPoly's edge would fatten so small a shape."""
        size = np.array([2 * self.frames, 2 * self.rows])
        fine = np.zeros(4 * size[::-1], np.float32)
        points = (word.polygon - region[:2]) / (region[2:] - region[:2]) * 4 * size - 0.5
        cv2.fillPoly(fine, [points.round().astype(np.int32)], 1)
        return cv2.resize(fine, size.tolist(), interpolation=cv2.INTER_AREA)


def _place(scene: Scene, degrees: float, side: int) -> Scene:
    """Turned on a canvas that holds all of it, at the scale that the reader would give that canvas for this side."""
    size = np.array(scene.image.shape[1::-1])
    turn = cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
    corners = rectangle((0, 0, size[0], size[1])) @ turn.T
    scale = spotting_scale(np.ptp(corners, axis=0), side)
    image = resize(scene.image, *(size * scale).round().astype(int).tolist())
    offset = -scale * corners.min(0)
    if degrees:
        matrix = np.column_stack([turn, offset + (turn.sum(1) - 1) / 2])  # OpenCV counts from pixel centres
        canvas = (scale * np.ptp(corners, axis=0)).round().clip(1).astype(int)
        image = cv2.warpAffine(image, matrix, canvas.tolist(), borderValue=_GROUND)
    return Scene(image, [replace(word, polygon=scale * word.polygon @ turn.T + offset) for word in scene.words])
