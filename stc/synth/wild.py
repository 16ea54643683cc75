"""The `wild` recipe: crops in all three scripts, as a detector would cut them from a photo."""

from dataclasses import dataclass
from typing import Annotated

import cv2
import numpy as np
from pydantic import Field

from stc.core.arrays import Box, Pixels
from stc.core.fonts import EM
from stc.core.page import Word
from stc.core.recipes import Amount, Chance, Ordered
from stc.effects.camera import Camera, CameraSettings
from stc.effects.canvas import Colour
from stc.effects.chance import Dice
from stc.effects.paint import Paint, PaintSettings
from stc.effects.warp import View, Warp
from stc.synth.engine import Engine, Stretch, SynthSettings, place
from stc.synth.layout import Ink, Layout
from stc.synth.phrases import Phrases, TextSettings
from stc.synth.samples import Crop
from stc.synth.surface import Neighbours, Ornament, Surface
from stc.text.scripts import language_of

_LEAST_EM = {"zh": 16, "am": 9.5, "en": 9}  # pixels at which a script can still be read


class WildSettings(SynthSettings):
    height: Annotated[int, Field(ge=16, le=256)]
    colour: bool
    vertical: Chance
    turn_columns: bool
    stretch: Annotated[tuple[Stretch, Stretch], Ordered]
    distortion: Annotated[Amount, Field(le=2)]
    askew: Chance
    redesign: Chance
    min_contrast: Annotated[Amount, Field(le=127)]
    texture: Chance
    neighbours: Chance
    ornaments: Chance
    text: TextSettings
    paint: PaintSettings
    camera: CameraSettings


@dataclass(slots=True)
class Look:
    """Everything about a crop but its lettering."""

    surface: Surface
    paint: Paint
    warp: Warp
    margins: Box
    lacking: float  # of a line's height, above the ink and below it
    wobble: float
    neighbours: Neighbours | None
    ornament: Ornament | None


class Wild(Engine[WildSettings, Crop]):
    def __init__(self, settings: WildSettings, charset: str | None = None) -> None:
        super().__init__(settings, charset)
        self.phrases = Phrases(self, settings.text)

    def attempt(self, dice: Dice, index: int) -> Crop | None:
        language = self.phrases.language(dice)
        text = self.phrases.sample(dice, language)
        vertical = len(text) > 1 and dice.chance(self.settings.vertical * (1 if language == "zh" else 0.05))
        layout = Layout.sample(dice, self.typefaces, text, vertical, self.settings.redesign)
        ink = layout.apply(self.typefaces)
        return self._render(dice, layout, ink, self._sample_look(dice, index, layout, ink)) if ink else None

    def _sample_look(self, dice: Dice, index: int, layout: Layout, ink: Ink) -> Look:
        settings, language = self.settings, language_of(layout.text)
        ground = Colour.sample(dice, dice.uniform(0, 255))
        paint = Paint.sample(dice, settings.paint, ground.grey, settings.min_contrast)
        patch = self.backgrounds.sample(dice, index, "wild" if dice.chance(0.6) else "simple")
        texture = paint.contrast * dice.uniform(0.05, 0.7) if dice.chance(settings.texture) else 0
        low, high = settings.stretch
        stretch = dice.log_uniform(low, high) ** (1 if dice.chance(0.4) else 0.35)
        width, height = ink.box[2] - ink.box[0], ink.box[3] - ink.box[1]
        # 一 or "-" alone keeps the height of a line.
        lacking = max(0.0, (0.8 if language == "zh" else 0.5) * EM - height) / 2
        loose = (height + 2 * lacking) * dice.pick((0.02, 0.06, 0.12, 0.2, 0.33))
        if not layout.vertical and dice.chance(settings.askew * (0.25 if language == "zh" else 1)):
            warp, loose, ornaments = Warp.askew(dice, width, height, stretch**0.5), loose / 2, 2 * settings.ornaments
        else:
            warp = Warp.sample(dice, width, height, stretch, settings.distortion * (0.7 if layout.vertical else 1))
            ornaments = settings.ornaments
        left, top, right, bottom = (paint.reach * EM + dice.random() * loose for _ in range(4))
        return Look(
            Surface(ground, patch, texture),
            paint,
            warp,
            (1.4 * left, top + lacking, 1.4 * right, bottom + lacking),
            lacking,
            settings.distortion * dice.uniform(0.3, 1.3) if dice.chance(0.3) else 0,
            Neighbours.sample(dice) if dice.chance(settings.neighbours) else None,
            Ornament.sample(dice, language == "zh") if dice.chance(ornaments) else None,
        )

    def _render(self, dice: Dice, layout: Layout, ink: Ink, look: Look) -> Crop | None:
        margins, bare = look.margins, ink
        if look.neighbours:
            ink, (left, top, right, bottom) = look.neighbours.apply(ink, margins)
            margins = (left * look.warp.stretch, top, right * look.warp.stretch, bottom)
        if look.wobble:  # room for the strokes to wander
            margins = (
                margins[0] + look.wobble,
                margins[1] + look.wobble,
                margins[2] + look.wobble,
                margins[3] + look.wobble,
            )
        view = View(look.warp, ink.box, margins, height=self.settings.height)
        em = EM * view.scale * min(1, look.warp.stretch) ** 0.6
        least_scale = _LEAST_EM[language_of(layout.text)] * (1 + 2.5 * look.paint.reach) / em
        if least_scale > 1 and self.settings.height >= 32:
            return None
        if look.wobble:
            view.wobble(look.wobble, dice.getrandbits(30))
        planes = look.surface.apply(view.width, view.height, 3 if self.settings.colour else 1)
        if look.ornament:
            step = look.ornament.shade * (look.paint.fill.grey - look.surface.colour.grey) / 255
            planes += view.take(look.ornament.apply(ink), cv2.BORDER_REPLICATE) * np.float32(step)
        look.paint.apply(planes, view.take(ink.mask), em)
        image = Camera.sample(dice, self.settings.camera, least_scale, look.paint.contrast).apply(planes)
        characters = place(view, ink.labelled(layout.text)) if self.settings.boxes else None
        mask = view.take(_padded_like(bare.mask, ink.mask)) if self.settings.masks else None
        marks = view.locate(ink.marks(look.lacking)).reshape(-1, 3)
        crop = Crop(image, layout.text, False, marks[:, 0].real, characters, mask, marks[:, 1:])
        return _stand_up(crop, self.settings.turn_columns) if layout.vertical else crop


def _stand_up(crop: Crop, turned: bool) -> Crop:
    """A column is drawn transposed. Transposing it back and turning it anticlockwise comes to a flip."""

    def picture(image: Pixels) -> Pixels:
        return cv2.flip(image, 0) if turned else cv2.transpose(image)

    def outline(word: Word) -> Word:
        x, y = word.polygon[[0, 3, 2, 1]].T
        return Word(word.text, np.stack([x, len(crop.image) - y] if turned else [y, x], 1))

    characters = crop.characters and [outline(character) for character in crop.characters]
    mask = None if crop.mask is None else picture(crop.mask)
    band = crop.band[:, ::-1].conj() + 1j * len(crop.image) if turned and crop.band is not None else crop.band
    return Crop(picture(crop.image), crop.text, not turned, crop.centres, characters, mask, band)


def _padded_like(mask: Pixels, larger: Pixels) -> Pixels:
    return np.pad(mask, (len(larger) - len(mask)) // 2)
