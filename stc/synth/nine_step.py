"""The `nine-step` recipe: section III.A of the Traditional Chinese paper. Numbers in comments are its steps."""

import math
from dataclasses import dataclass
from random import Random
from typing import Annotated

import cv2
from pydantic import Field

from stc.core.arrays import Box, Pixels
from stc.core.errors import UsageError
from stc.core.files import starter
from stc.core.fonts import EM
from stc.core.recipes import Amount, Chance, Ordered
from stc.effects.canvas import Colour, cover, grow, to_pixels, to_planes
from stc.effects.chance import Dice
from stc.effects.warp import View, Warp, Wave
from stc.synth.backgrounds import Patch
from stc.synth.engine import Crop, Engine, SynthSettings
from stc.synth.layout import Layout
from stc.text.lexicon import Lexicon, read_lexicons
from stc.text.scripts import Language, is_wide, language_of

Count = Annotated[int, Field(ge=0, le=50)]
Counts = Annotated[tuple[Count, Count], Ordered]
Size = Annotated[int, Field(ge=8, le=200)]


class NineStepSettings(SynthSettings):
    languages: list[Language]
    space_chance: Chance
    spaces: Counts
    size: Annotated[tuple[Size, Size], Ordered]
    greys: Annotated[list[Annotated[int, Field(ge=0, le=255)]], Field(min_length=1)]
    stroke: Counts
    skew: Annotated[Amount, Field(le=45)]
    vertical_distortion: Chance
    horizontal_distortion: Chance
    wild: Chance
    margin: Counts
    blur: Annotated[Amount, Field(le=0.2)]
    min_contrast: Annotated[Amount, Field(le=255)]


@dataclass(frozen=True, slots=True)
class Steps:
    word: str
    layout: Layout
    size: int
    grey: int
    stroke: int
    stroke_grey: int
    warp: Warp
    background: Patch
    margins: Box
    blur: float


class NineStep(Engine[NineStepSettings, Crop]):
    def __init__(self, settings: NineStepSettings) -> None:
        super().__init__(settings)
        words = dict.fromkeys(word for lexicon in self.lexicons for word in lexicon)
        self.words = [word for word in words if not settings.languages or language_of(word) in settings.languages]
        if not self.words:
            raise UsageError("The lexicons have no word in the chosen languages that the fonts can draw.")
        Random(settings.seed).shuffle(self.words)

    def read_lexicons(self) -> list[Lexicon]:
        own = [starter("lexicons") / f"{language}.tsv.gz" for language in self.settings.languages or ["zh"]]
        return read_lexicons(self.settings.lexicon or own)

    def attempt(self, dice: Dice, index: int) -> Crop | None:
        steps = self.sample(dice, index)
        image = self.render(steps)
        return None if image is None else Crop(image, steps.word)

    def sample(self, dice: Dice, index: int) -> Steps:
        settings = self.settings
        spaced = word = self.words[index % len(self.words)]  # 1
        # A space inside a word of a spaced script would make the label wrong.
        places = [i for i in range(1, len(word)) if is_wide(word[i - 1]) or is_wide(word[i])]
        if places and dice.chance(settings.space_chance):  # 2
            for place in sorted(dice.choices(places, k=dice.randint(*settings.spaces)), reverse=True):
                spaced = f"{spaced[:place]} {spaced[place:]}"
        rise, sway = (dice.random() * EM * a for a in (settings.vertical_distortion, settings.horizontal_distortion))
        size = dice.randint(*settings.size)
        left, top, right, bottom = (dice.randint(*settings.margin) for _ in range(4))
        return Steps(
            word,
            Layout(spaced, self.typefaces.choose(dice, spaced)),  # 3
            size,
            dice.choice(settings.greys),  # 4
            dice.randint(*settings.stroke),  # 5
            dice.choice(settings.greys),
            Warp(  # 6
                rise=Wave(rise, dice.uniform(4, 8) * EM, dice.uniform(0, math.tau)),
                sway=Wave(sway, dice.uniform(1.5, 3) * EM, dice.uniform(0, math.tau)),
                angle=math.radians(dice.uniform(-settings.skew, settings.skew)),
            ),
            # Drawn from the index alone, so that redrawing unreadable samples doesn't change the share.
            self.backgrounds.sample(dice, index, "wild" if index * _GOLDEN % 1 < settings.wild else "simple"),  # 7
            (left, top, right, bottom),  # 8
            dice.random() * settings.blur * size,  # 9
        )

    def render(self, steps: Steps) -> Pixels | None:
        """None if the text would not be readable."""
        least = self.settings.min_contrast
        # A stroke as grey as the fill makes a blot of a dense character, unless it is thin.
        blots = steps.stroke > steps.size / 32 and abs(steps.grey - steps.stroke_grey) < least
        ink = None if blots else steps.layout.apply(self.typefaces)
        if ink is None:
            return None
        scale = steps.size / EM
        left, top, right, bottom = ((margin + steps.stroke) / scale for margin in steps.margins)
        view = View(steps.warp, ink.box, (left, top, right, bottom), scale=scale)
        background = steps.background.apply(view.width, view.height, grey=True)
        mask = view.take(ink.mask)
        outlined = steps.stroke > 0 and abs(steps.grey - steps.stroke_grey) >= least
        if (
            not outlined
            and cv2.mean(cv2.inRange(background, steps.grey - least + 1, steps.grey + least - 1), mask)[0] > 25
        ):
            return None  # over a tenth of the ink is lost in the background
        planes = to_planes(background)
        if steps.stroke:
            cover(planes, Colour(steps.stroke_grey).planes(1), grow(mask, steps.stroke))
        cover(planes, Colour(steps.grey).planes(1), mask)
        image = to_pixels(planes)
        return cv2.GaussianBlur(image, (0, 0), steps.blur) if steps.blur > 0.25 else image


_GOLDEN = (5**0.5 - 1) / 2  # its multiples cover 0 to 1 evenly
