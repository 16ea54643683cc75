"""The `nine-step` recipe: section III.A of the Traditional Chinese paper. Numbers in comments are its steps."""

import math
from dataclasses import dataclass, replace
from random import Random
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from stc.core.arrays import Box, Pixels
from stc.core.errors import UsageError
from stc.core.files import starter
from stc.core.fonts import EM
from stc.core.recipes import Amount, Chance, Ordered
from stc.effects.canvas import blur, grow
from stc.effects.chance import Dice
from stc.effects.compiled import compiled
from stc.effects.warp import View, Warp
from stc.synth.backgrounds import Kind, Patch
from stc.synth.engine import Engine, SynthSettings, place
from stc.synth.layout import Ink, Layout
from stc.synth.samples import Crop
from stc.text.lexicon import Lexicon, read_lexicons
from stc.text.scripts import Language, is_wide, language_of

Count = Annotated[int, Field(ge=0, le=50)]
Counts = Annotated[tuple[Count, Count], Ordered]
Size = Annotated[int, Field(ge=8, le=200)]
Units = Annotated[int, Field(ge=0)]

_RECOLOURINGS = 5
_GOLDEN = (5**0.5 - 1) / 2  # its multiples cover 0 to 1 evenly


class NineStepSettings(SynthSettings):
    languages: list[Language]
    word_share: Annotated[float, Field(gt=0, le=1)]
    simple_units: Units
    wild_units: Units
    space_chance: Chance
    spaces: Counts
    size: Annotated[tuple[Size, Size], Ordered]
    greys: Annotated[list[Annotated[int, Field(ge=0, le=255)]], Field(min_length=1)]
    stroke: Counts
    skew: Annotated[Amount, Field(le=45)]
    vertical_distortion: Chance
    horizontal_distortion: Chance
    wild: Chance
    white: bool
    margin: Counts
    blur: Annotated[Amount, Field(le=0.08)]
    min_contrast: Annotated[int, Field(ge=0, le=255)]
    height: Annotated[int, Field(ge=0, le=512)]


@dataclass(slots=True)
class Steps:
    word: str
    layout: Layout
    size: int
    grey: int
    stroke: int
    stroke_grey: int
    warp: Warp
    background: Patch | int  # or a plain grey
    margins: Box
    blur: float


class Placed(NamedTuple):
    ink: Ink
    view: View
    mask: Pixels
    background: Pixels


class NineStep(Engine[NineStepSettings, Crop]):
    def __init__(self, settings: NineStepSettings) -> None:
        super().__init__(settings)
        self._keep(lambda word: len(word) >= settings.min_length, f"of under {settings.min_length} characters")
        if settings.languages:
            self._keep(lambda word: language_of(word) in settings.languages, "in other languages")
        self.words = list(dict.fromkeys(word for lexicon in self.lexicons for word in lexicon))
        self.lexicons = []  # the counts play no part here, and a million of them take room in every worker
        if not self.words:
            raise UsageError("No word is left to draw. Change --lexicon, --fonts, --lang or --charset.")
        self.unit = len(self.words)  # of the whole lexicon, so that a share of its words fills a set of the same size
        Random(settings.seed).shuffle(self.words)
        # A stroke as grey as the fill would blot a dense character. Where the greys leave no choice, it stays thin.
        apart = {a: [b for b in settings.greys if abs(a - b) >= settings.min_contrast] for a in settings.greys}
        self._stroke_greys = {grey: others or [grey] for grey, others in apart.items()}
        del self.words[math.ceil(settings.word_share * self.unit) :]

    def read_lexicons(self) -> list[Lexicon]:
        own = [starter("lexicons") / f"{language}.tsv.gz" for language in self.settings.languages or ["zh"]]
        return read_lexicons(self.settings.lexicon or own)

    def attempt(self, dice: Dice, index: int) -> Crop | None:
        drawn = self._draw(dice, index)
        return self._paint(*drawn) if drawn else None

    def _draw(self, dice: Dice, index: int) -> tuple[Steps, Placed] | None:
        """Steps whose text stands out from its background. Only the greys are drawn again, while that may help."""
        steps = self.sample(dice, index)
        placed, least = self._place(steps), self.settings.min_contrast
        if placed is None:
            return None
        for _ in range(_RECOLOURINGS):
            outlined = steps.stroke and abs(steps.grey - steps.stroke_grey) >= 2.5 * least
            if outlined or _hidden_share(placed.background, placed.mask, steps.grey, least) <= 0.1:
                return steps, placed
            steps.grey = dice.pick(self.settings.greys)
            steps.stroke_grey = dice.pick(self._stroke_greys[steps.grey])
        return None

    def background_kind(self, index: int) -> Kind:
        """It follows from the index alone, so that redrawing an unreadable sample doesn't change the shares."""
        settings = self.settings
        if units := settings.simple_units + settings.wild_units:
            return "simple" if index // self.unit % units < settings.simple_units else "wild"
        return "wild" if index * _GOLDEN % 1 < settings.wild else "simple"

    def sample(self, dice: Dice, index: int) -> Steps:
        settings = self.settings
        spaced = word = self.words[index % len(self.words)]  # 1
        if dice.chance(settings.space_chance):  # 2
            # A space inside a word of a spaced script would make the label wrong.
            places = [i for i in range(1, len(word)) if is_wide(word[i - 1]) or is_wide(word[i])]
            for i in sorted(dice.choices(places, k=dice.between(*settings.spaces) if places else 0), reverse=True):
                spaced = f"{spaced[:i]} {spaced[i:]}"
        size, grey, stroke = dice.between(*settings.size), dice.pick(settings.greys), dice.between(*settings.stroke)
        stroke_grey = dice.pick(self._stroke_greys[grey])
        if stroke_grey == grey:
            stroke = min(stroke, size // 32)
        rise = dice.random() * EM * settings.vertical_distortion
        sway = dice.random() * EM * settings.horizontal_distortion
        left, top, right, bottom = [dice.between(*settings.margin) for _ in range(4)]
        return Steps(
            word,
            Layout(spaced, self.typefaces.choose(dice, spaced)),  # 3
            size,
            grey,  # 4
            stroke,  # 5
            stroke_grey,
            Warp(  # 6
                *(rise, dice.uniform(4, 8) * EM, dice.random() * math.tau),
                *(sway, dice.uniform(1.5, 3) * EM, dice.random() * math.tau),
                angle=math.radians(dice.uniform(-settings.skew, settings.skew)),
            ),
            255 if settings.white else self.backgrounds.sample(dice, index, self.background_kind(index), zoom=1),  # 7
            (left, top, right, bottom),  # 8
            dice.random() * settings.blur * size,  # 9
        )

    def _place(self, steps: Steps) -> Placed | None:
        ink = steps.layout.apply(self.typefaces)
        if ink is None:
            return None
        scale = steps.size / EM
        left, top, right, bottom = [(margin + steps.stroke) / scale for margin in steps.margins]
        view = View(steps.warp, ink.box, (left, top, right, bottom), height=self.settings.height, scale=scale)
        if isinstance(steps.background, Patch):
            background = steps.background.apply(view.width, view.height, grey=True)
        else:
            background = np.full((view.height, view.width), steps.background, np.uint8)
        return Placed(ink, view, view.take(ink.mask), background)

    def _paint(self, steps: Steps, placed: Placed) -> Crop:
        ink, view, mask, background = placed
        zoom = view.scale * EM / steps.size  # 1 unless the height is fixed
        body = grow(mask, round(steps.stroke * zoom, 1))
        image = _letter(background, body, steps.stroke_grey, steps.stroke > 0, mask, steps.grey)
        if steps.blur * zoom > 0.3:
            image = blur(image, steps.blur * zoom)
        characters = place(view, ink.labelled(steps.layout.text)) if self.settings.boxes else None
        return Crop(image, steps.word, characters=characters, mask=body if self.settings.masks else None)

    def stages(self, index: int) -> list[tuple[str, Pixels]]:
        """One sample after each of the nine steps."""
        final, _ = self.persist(self._draw, index)
        dice = Dice.of(self.settings.seed, index)
        plain = Layout(final.word, self.typefaces.choose(dice, final.word))
        steps = Steps(final.word, plain, 32, 0, 0, 0, Warp(), 255, (0, 0, 0, 0), 0)
        spaced = Layout(final.layout.text, plain.faces[:1] * len(final.layout.text))
        changes: dict[str, dict[str, Any]] = {
            "word": {},
            "spacing": {"layout": spaced},
            "font and size": {"layout": final.layout, "size": final.size},
            "grey": {"grey": final.grey, "background": 255 if final.grey < 170 else 90},
            "stroke": {"stroke": final.stroke, "stroke_grey": final.stroke_grey},
            "skew and distortion": {"warp": final.warp},
            "background": {"background": final.background},
            "margins": {"margins": final.margins},
            "blur": {"blur": final.blur},
        }
        stages = []
        for number, (name, change) in enumerate(changes.items(), 1):
            steps = replace(steps, **change)
            if placed := self._place(steps):
                stages.append((f"{number} {name}", self._paint(steps, placed).image))
        return stages


@compiled
def _letter(background: Pixels, body: Pixels, stroke_grey: int, stroked: bool, mask: Pixels, grey: int) -> Pixels:
    """The stroke and then the fill, in one pass."""
    ground, rim, ink = background.reshape(-1), body.reshape(-1), mask.reshape(-1)
    image, unit = np.empty_like(ground), np.float32(1 / 255)
    for i in range(len(image)):
        level = np.float32(ground[i])
        level += (np.float32(stroke_grey) - level) * np.float32(rim[i] * stroked) * unit
        image[i] = np.int32(level + (np.float32(grey) - level) * np.float32(ink[i]) * unit + np.float32(0.5))
    return image.reshape(background.shape)


@compiled
def _hidden_share(background: Pixels, mask: Pixels, grey: int, contrast: int) -> float:
    """How much of the ink lies on background of nearly its own grey."""
    ground, ink, hidden, inked = background.reshape(-1), mask.reshape(-1), 0, 0
    for i in range(len(ink)):
        inked += ink[i] > 0
        hidden += (ink[i] > 0) & (abs(np.int64(ground[i]) - grey) < contrast)
    return hidden / max(inked, 1)
