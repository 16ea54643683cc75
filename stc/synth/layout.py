"""Setting a row or a column of glyphs as one mask, at the fonts' drawing size."""

from dataclasses import dataclass

import cv2
import numpy as np

from stc.core.arrays import Box, Pixels
from stc.core.fonts import EM, Face, Glyph
from stc.effects.chance import Dice
from stc.effects.compiled import compiled
from stc.effects.strokes import reweigh
from stc.synth.redesign import Redesign
from stc.synth.typefaces import Typefaces
from stc.text.scripts import is_han, is_wide, language_of, script_of

PAD = 8  # empty pixels around the ink, for thickening

_TURNED = frozenset("「」『』（）《》〈〉【】…～()[]-~")  # in a column, their vertical forms are a quarter turn


@dataclass(slots=True)
class Ink:
    """A column is stored transposed, so that text always runs along x."""

    mask: Pixels
    boxes: list[Box]  # of each character; a space's has no height
    box: Box

    def labelled(self, text: str) -> list[tuple[str, Box]]:
        """The visible characters with their boxes."""
        return [pair for pair in zip(text, self.boxes, strict=True) if pair[0] != " "]

    def centres(self) -> list[complex]:
        return [complex(left + right, top + bottom) / 2 for left, top, right, bottom in self.boxes]

    def marks(self, padding: float) -> list[complex]:
        """For each character: its centre, and the line's top and bottom there."""
        top, bottom = 1j * (self.box[1] - padding), 1j * (self.box[3] + padding)
        return [mark for centre in self.centres() for mark in (centre, centre.real + top, centre.real + bottom)]


@dataclass(slots=True)
class Layout:
    text: str
    faces: list[Face]
    vertical: bool = False
    tracking: float = 0  # ems between characters
    weight: int = 0  # pixels added to each stroke's width, or taken from it
    sizes: list[float] | None = None  # of each character
    lifts: list[float] | None = None  # ems
    redesign: Redesign | None = None

    @classmethod
    def sample(cls, dice: Dice, typefaces: Typefaces, text: str, vertical: bool, redesign: float = 0) -> Layout:
        """Lettering as on signs: tight or airy, often heavy, now and then uneven. `redesign` is a chance."""
        faces = typefaces.choose(dice, text)
        han = language_of(text) == "zh"
        latin = "".join(filter(str.isascii, text))
        if latin.strip() and latin != text and dice.chance(0.5):
            companions = iter(typefaces.choose(dice, latin))
            faces = [next(companions) if c.isascii() else face for c, face in zip(text, faces, strict=True)]
        tracking = dice.uniform(-0.1 if han else -0.04, 0.1)
        if dice.chance(0.16 if han else 0.08):
            tracking = dice.uniform(0.1, 1.1 if han else 0.4)
        sizes = lifts = None
        if dice.chance(0.15 if han else 0.05):
            sizes = [dice.uniform(0.8, 1.15) for _ in text]
            lifts = [dice.uniform(-0.07, 0.07) for _ in text]
        elif not vertical and text.isupper() and dice.chance(0.08):  # a large initial
            sizes = [dice.uniform(1.15, 1.5)] + [1.0] * (len(text) - 1)
        elif han and dice.chance(0.6):  # digits and Latin are often as tall as the Han beside them; a price is taller
            narrow = 1.2 if vertical or dice.chance(0.5) else dice.uniform(0.75, 2)
            sizes = [1.0 if is_wide(c) else narrow for c in text]
        weight = dice.pick((-1, 1, 1, 1, 2, 2, 3)) if dice.chance(0.6 if han else 0.45) else 0
        if weight > 0 and not han and not vertical and dice.chance(0.3):  # heavy letters that touch
            tracking = dice.uniform(-0.07, -0.02)
        if text.isascii() and faces[0].cursive:
            tracking, lifts = -0.7 * max(weight, 0) / EM, None
        design = Redesign.sample(dice) if han and redesign and dice.chance(redesign) else None
        return cls(text, faces, vertical, tracking, weight, sizes, lifts, design)

    def apply(self, typefaces: Typefaces) -> Ink | None:
        """None if a glyph turns out to be blank."""
        placed: list[tuple[int, int, Pixels]] = []
        pen, gap = 0.0, self.tracking * EM + 0.7 * max(self.weight, 0)
        for i, (character, face) in enumerate(zip(self.text, self.faces, strict=True)):
            glyph = typefaces.glyph(face, character)
            if glyph is None:
                return None
            if self.redesign and is_han(character):
                glyph = self.redesign.apply(glyph, i)
            if self.sizes and self.sizes[i] != 1 and character != " ":
                glyph = _scaled(glyph, self.sizes[i])
            if self.vertical:
                glyph = _for_column(glyph, character)
            elif i and character < "\x80" and face is self.faces[i - 1]:
                pen += typefaces.kerning(face, self.text[i - 1 : i + 1])
            lift = self.lifts[i] * EM if self.lifts else 0
            if character == " ":  # wider where letters stand apart, or it would not show
                advance = glyph.advance + max(gap, 0)
                placed.append((round(pen + (advance - gap) / 2), 0 if self.vertical else -EM // 3, glyph.bitmap))
            else:
                advance = glyph.advance
                placed.append((round(pen + glyph.left), round(glyph.top + lift), glyph.bitmap))
            pen += advance + gap
        return self._join(placed)

    def _join(self, placed: list[tuple[int, int, Pixels]]) -> Ink:
        edges = [(x, y, x + bitmap.shape[1], y + bitmap.shape[0]) for x, y, bitmap in placed]
        lefts, tops, rights, bottoms = zip(*[box for box in edges if box[3] > box[1]], strict=True)
        dx, dy = PAD - min(lefts), PAD - min(tops)
        right, bottom = max(rights) + dx, max(bottoms) + dy
        mask = np.zeros((bottom + PAD, right + PAD), np.uint8)
        for x, y, bitmap in placed:
            _paste(mask, bitmap, x + dx, y + dy)
        mask, more = reweigh(mask, self.weight) if self.weight else (mask, 0)
        boxes: list[Box] = [(a + dx - more, b + dy - more, c + dx + more, d + dy + more) for a, b, c, d in edges]
        return Ink(mask, boxes, (PAD - more, PAD - more, right + more, bottom + more))


@compiled
def _paste(mask: Pixels, bitmap: Pixels, left: int, top: int) -> None:
    for y in range(bitmap.shape[0]):
        source, target = bitmap[y], mask[top + y, left:]
        for x in range(len(source)):
            target[x] = max(target[x], source[x])


def _scaled(glyph: Glyph, size: float) -> Glyph:
    height, width = (max(1, round(n * size)) for n in glyph.bitmap.shape)
    return Glyph(
        cv2.resize(glyph.bitmap, (width, height)),
        round(glyph.left * size),
        round(glyph.top * size),
        glyph.advance * size,
    )


def _for_column(glyph: Glyph, character: str) -> Glyph:
    """The glyph transposed and centred on the column's axis."""
    height, width = glyph.bitmap.shape
    if character == " ":
        return glyph
    if character in _TURNED:  # turning clockwise, then transposing, is a flip
        return Glyph(cv2.flip(glyph.bitmap, 0), glyph.left, round(-0.38 * EM - glyph.top - height), glyph.advance)
    advance = max(glyph.advance if script_of(character) == "zh" else 0.75 * EM, height + 0.12 * EM)
    return Glyph(cv2.transpose(glyph.bitmap), round((advance - height) / 2), -width // 2, advance)
