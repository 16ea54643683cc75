"""Scenes. `street` has signboards, columns and small print; `bilingual` has single words on calm surfaces."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import Field

from stc.core.arrays import Pixels, Polygon
from stc.core.page import Word
from stc.core.recipes import Amount, Chance, Ordered, SomeWeight
from stc.effects.camera import Camera, CameraSettings
from stc.effects.canvas import Colour, to_pixels, to_planes
from stc.effects.chance import Dice, Weighted
from stc.effects.paint import Paint, PaintSettings
from stc.effects.warp import View, Warp
from stc.synth.engine import Engine, Stretch, SynthSettings, place
from stc.synth.phrases import Phrases, TextSettings
from stc.synth.samples import Scene
from stc.synth.signs import Block, Sign
from stc.synth.spaces import Spaces
from stc.synth.surface import Surface

Side = Annotated[int, Field(ge=64, le=4096)]
Em = Annotated[float, Field(ge=8, le=1000)]
Signs = Annotated[int, Field(ge=1, le=200)]

_TRIES_PER_SIGN = 12
_LEAST_EM = 10  # pixels that the camera leaves to the smallest text


class StreetSettings(SynthSettings):
    width: Side
    height: Side
    signs: Annotated[tuple[Signs, Signs], Ordered]
    size: Annotated[tuple[Em, Em], Ordered]
    stretch: Annotated[tuple[Stretch, Stretch], Ordered]
    rotation: Annotated[Amount, Field(le=45)]
    curved: Chance
    boards: bool
    calm: Annotated[Amount, Field(le=128)]
    min_contrast: Annotated[Amount, Field(le=127)]
    kinds: Annotated[dict[Literal["word", "rows", "columns", "print"], Amount], SomeWeight]
    text: TextSettings
    paint: PaintSettings
    camera: CameraSettings


@dataclass(slots=True)
class Wall:
    """An RGB picture that is being painted on, in place."""

    image: Pixels
    spaces: Spaces
    mask: Pixels | None
    calm: float
    signs: int = 0
    least_em: float = math.inf
    words: list[Word] = field(default_factory=list)
    characters: list[Word] = field(default_factory=list)


class Street(Engine[StreetSettings, Scene]):
    def __init__(self, settings: StreetSettings, charset: str | None = None) -> None:
        super().__init__(settings, charset)
        self._phrases = Phrases(self, settings.text)
        self._outlined = settings.paint.model_copy(update={"outline": 1.0})  # for text on a textured surface
        self._kinds = Weighted(settings.kinds.items())

    def attempt(self, dice: Dice, index: int) -> Scene | None:
        settings = self.settings
        patch = self.backgrounds.sample(dice, index, "wild" if dice.chance(0.85) else "simple")
        image = patch.apply(settings.width, settings.height, grey=False)
        wall = self.add_signs(dice, index, image, dice.randint(*settings.signs), settings.signs[0])
        if wall.signs < settings.signs[0]:
            return None
        camera = Camera.sample(dice, settings.camera, max(0.6, _LEAST_EM / wall.least_em), 1.5 * settings.min_contrast)
        return Scene(camera.apply(to_planes(image)), wall.words, wall.characters if settings.boxes else None, wall.mask)

    def add_signs(
        self, dice: Dice, index: int, image: Pixels, most: int, fewest: int = 0, keep_clear: Sequence[Polygon] = ()
    ) -> Wall:
        """Try `most` signs, then smaller ones on busier ground until there are `fewest`. None overlaps another."""
        settings = self.settings
        wall = Wall(
            image,
            Spaces(image, keep_clear),
            np.zeros(image.shape[:2], np.uint8) if settings.masks else None,
            settings.calm,
        )
        smallest, largest = settings.size
        for number in range(most + _TRIES_PER_SIGN * fewest):
            if number >= most:
                if wall.signs >= fewest:
                    break
                largest = max(smallest, 0.98 * largest)
                wall.calm *= 1.03
            kind = self._kinds.draw(dice)
            em = dice.log_uniform(smallest, min(largest, 2.2 * smallest) if kind == "print" else largest)
            sign = Sign.sample(dice, kind, self._phrases, self.typefaces, settings.stretch)
            em = max(em, smallest / min(size for _, size in sign.lines))
            block = sign.apply(self.typefaces, em, 0.92 * min(image.shape[:2]))
            if (
                block
                and block.em >= 0.9 * smallest
                and all(settings.min_length <= len(w) <= settings.max_length for w, _ in block.words)
            ):
                self._hang(dice, index, wall, block, curved=kind == "word" and dice.chance(settings.curved))
        return wall

    def _hang(self, dice: Dice, index: int, wall: Wall, block: Block, curved: bool) -> None:
        settings, (height, width) = self.settings, block.mask.shape
        warp = Warp(
            shear=dice.spread(0.3),
            bend=dice.uniform(-1, 1) * min(1.8 / width, 0.5 / height) if curved else 0,
            taper=dice.spread(0.5) / width,
            angle=dice.spread(math.radians(settings.rotation * (1 if dice.chance(0.2) else 0.25))),
        )
        view = View(warp, (0, 0, width, height), (1, 1, 1, 1))
        space = wall.spaces.take(dice, view.width, view.height, math.inf if settings.boards else wall.calm)
        if space is None:
            return
        area = np.s_[space.y : space.y + view.height, space.x : space.x + view.width]
        planes, mask = to_planes(wall.image[area]), view.take(block.mask)
        if settings.boards and (space.deviation > settings.calm or dice.chance(0.3)):
            ground, deviation = Colour.sample(dice, dice.uniform(0, 255)), dice.uniform(0, 12)
            board = Surface(ground, self.backgrounds.sample(dice, index, "simple"), 2 * deviation)
            opacity = view.take(np.full_like(block.mask, 255)) * np.float32(1 / 255)
            planes += (board.apply(view.width, view.height, 3) - planes) * opacity
        else:
            ground, deviation = Colour.of(*cv2.mean(wall.image[area])[:3]), space.deviation
        paints = self._outlined if deviation > 0.7 * settings.calm else settings.paint
        paint = Paint.sample(dice, paints, ground.grey, min(127, settings.min_contrast + 1.5 * deviation))
        paint.suited_to(ground).apply(planes, mask, min(block.em, 60))
        wall.image[area] = to_pixels(planes)
        corner = complex(space.x, space.y)
        wall.words += place(view, block.words, 7 if curved else 2, corner)
        wall.signs, wall.least_em = wall.signs + 1, min(wall.least_em, block.em)
        if settings.boxes:
            wall.characters += place(view, block.characters, 2, corner)
        if wall.mask is not None:
            wall.mask[area] = mask
