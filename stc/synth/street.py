"""The `street` recipe: scenes with signboards, columns and dense small print, in all three scripts."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import Field

from stc.core.arrays import Array, Box, Pixels, Polygon
from stc.core.images import to_grey
from stc.core.page import Word
from stc.core.recipes import Amount, Ordered, SomeWeight
from stc.effects.camera import Camera, CameraSettings
from stc.effects.canvas import Colour, cover, to_pixels, to_planes
from stc.effects.chance import Dice, Weighted
from stc.effects.paint import Paint, PaintSettings
from stc.effects.warp import View, Warp
from stc.synth.engine import Engine, Scene, SynthSettings
from stc.synth.phrases import Phrases, TextSettings
from stc.synth.signs import Block, Sign
from stc.synth.surface import Surface

Side = Annotated[int, Field(ge=64, le=4096)]
Em = Annotated[float, Field(ge=8, le=1000)]
Signs = Annotated[int, Field(ge=1, le=200)]

_CALM = 24  # text goes straight onto a surface whose greys deviate by less; anywhere else it gets a board


class StreetSettings(SynthSettings):
    width: Side
    height: Side
    signs: Annotated[tuple[Signs, Signs], Ordered]
    size: Annotated[tuple[Em, Em], Ordered]
    min_contrast: Annotated[Amount, Field(le=127)]
    kinds: Annotated[dict[Literal["word", "rows", "columns", "print"], Amount], SomeWeight]
    text: TextSettings
    paint: PaintSettings
    camera: CameraSettings


class Street(Engine[StreetSettings, Scene]):
    def __init__(self, settings: StreetSettings) -> None:
        super().__init__(settings)
        self._phrases = Phrases(settings.text, self.lexicons, self.characters)
        self._kinds = Weighted(settings.kinds.items())

    def attempt(self, dice: Dice, index: int) -> Scene | None:
        settings = self.settings
        patch = self.backgrounds.sample(dice, index, "wild" if dice.chance(0.85) else "simple")
        image = patch.apply(settings.width, settings.height, grey=False)
        words = self.add_signs(dice, index, image, dice.randint(*settings.signs))
        if not words:
            return None
        return Scene(
            Camera.sample(dice, settings.camera, 0.65, settings.min_contrast * 1.5).apply(to_planes(image)), words
        )

    def add_signs(
        self, dice: Dice, index: int, image: Pixels, count: int, keep_clear: Sequence[Polygon] = ()
    ) -> list[Word]:
        """Paint up to `count` signs on an RGB image, in place, each wholly inside it and over no other."""
        taken = np.zeros(image.shape[:2], np.uint8)
        for polygon in keep_clear:
            cv2.fillPoly(taken, [polygon.round().astype(np.int32)], 1)
        words = []
        for _ in range(count):
            kind = self._kinds.draw(dice)
            least, most = self.settings.size
            em = dice.log_uniform(least, min(most, 2.2 * least) if kind == "print" else most)
            sign = Sign.sample(dice, kind, self._phrases, self.typefaces)
            block = sign.apply(
                self.typefaces, max(em, least / min(size for _, size in sign.lines)), 0.92 * min(taken.shape)
            )
            if block and block.em >= 0.9 * least:
                words += self._hang(dice, index, image, taken, block, curved=kind == "word" and dice.chance(0.4))
        return words

    def _hang(self, dice: Dice, index: int, image: Pixels, taken: Pixels, block: Block, curved: bool) -> list[Word]:
        x, y = (round(block.em * dice.uniform(0.05, 0.6)) for _ in range(2))
        mask = cv2.copyMakeBorder(block.mask, y, y, x, x, cv2.BORDER_CONSTANT)
        height, width = mask.shape
        warp = Warp(
            shear=dice.spread(0.3),
            bend=dice.uniform(-1, 1) * min(1.8 / width, 0.5 / height) if curved else 0,
            taper=dice.spread(0.5) / width,
            angle=dice.spread(math.radians(40 if dice.chance(0.2) else 10)),
        )
        view = View(warp, (0, 0, width, height), (1, 1, 1, 1))
        if not (corner := _free_corner(dice, taken, view.width, view.height)):
            return []
        area = np.s_[corner[1] : corner[1] + view.height, corner[0] : corner[0] + view.width]
        taken[area] = 1
        planes = to_planes(image[area])
        ground, deviation = (value.item() for value in cv2.meanStdDev(to_grey(image[area])))
        if deviation > _CALM or dice.chance(0.3):
            ground, deviation = dice.uniform(0, 255), dice.uniform(0, 12)
            board = Surface(Colour.sample(dice, ground), self.backgrounds.sample(dice, index, "simple"), 2 * deviation)
            cover(planes, board.apply(view.width, view.height, 3), view.take(np.full_like(mask, 255)))
        paint = Paint.sample(dice, self.settings.paint, ground, min(127, self.settings.min_contrast + 1.5 * deviation))
        paint.apply(planes, view.take(mask), min(block.em, 60))
        image[area] = to_pixels(planes)
        placed = [
            (text, view.locate(_outline(box, 7 if curved else 2) + complex(x, y)) + complex(*corner))
            for text, box in block.words
        ]
        return [Word(text, np.stack([points.real, points.imag], 1)) for text, points in placed]


def _free_corner(dice: Dice, taken: Pixels, width: int, height: int) -> tuple[int, int] | None:
    rows, columns = taken.shape
    for _ in range(20 if width <= columns and height <= rows else 0):
        x, y = dice.randint(0, columns - width), dice.randint(0, rows - height)
        if not cv2.countNonZero(taken[y : y + height, x : x + width]):
            return x, y
    return None


def _outline(box: Box, points: int) -> Array:
    """Complex points, as many along the top as along the bottom."""
    along = np.linspace(box[0], box[2], points)
    return np.concatenate([along + 1j * box[1], along[::-1] + 1j * box[3]])
