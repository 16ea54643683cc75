"""Han glyphs as another designer might have drawn them, since few free display fonts have Traditional characters."""

from dataclasses import dataclass

import cv2
import numpy as np

from stc.core.fonts import EM, Glyph
from stc.core.images import remap
from stc.effects.chance import Dice, noise
from stc.effects.strokes import thicken

_KNOTS = np.stack(np.meshgrid(*[np.linspace(-1, 1, 5)] * 2), 2)  # x and y of the places where a glyph is moved
_OPENING = np.sin(np.pi * _KNOTS)
_ROOM = EM // 6


@dataclass(frozen=True, slots=True)
class Redesign:
    """One for a line. Lengths are in ems."""

    unrest: float  # how far the parts of each glyph stray
    spread: tuple[float, float]  # how far the middle is opened out towards the edges, across and down
    rise: float  # the slope of level strokes
    nib: tuple[int, int]  # pixels across and down of a flat pen that goes over the strokes
    seed: int

    @classmethod
    def sample(cls, dice: Dice) -> Redesign:
        spread, width = dice.uniform(-0.04, 0.07), dice.between(2, 4)
        return cls(
            dice.uniform(0.01, 0.032),
            (spread + dice.spread(0.03), spread + dice.spread(0.03)),
            dice.uniform(-0.04, 0.16) if dice.chance(0.25) else 0,
            dice.pick(((1, 1), (1, 1), (width, 1), (width, 1), (1, min(width, 3)))),
            dice.getrandbits(30),
        )

    def apply(self, glyph: Glyph, place: int) -> Glyph:
        """`place` in the line makes a repeated character come out differently."""
        bitmap = cv2.copyMakeBorder(glyph.bitmap, _ROOM, _ROOM, _ROOM, _ROOM, cv2.BORDER_CONSTANT)
        height, width = bitmap.shape
        moves = self.unrest * noise(5, 10, self.seed, layer=place).reshape(_KNOTS.shape) - _OPENING * self.spread
        moves[..., 1] += self.rise * _KNOTS[..., 0] / 2
        moves *= min(*glyph.bitmap.shape, EM) / 2 + EM / 2  # less for 一, which is all one stroke
        grid = cv2.resize(moves.astype(np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
        grid += np.indices((width, height), np.float32).T
        bitmap = remap(bitmap, grid, cv2.BORDER_CONSTANT)
        if (thick := thicken(bitmap, np.ones(self.nib[::-1], np.uint8), 1.12)) is not None:
            bitmap = thick
        left, top, width, height = cv2.boundingRect(bitmap)
        ink = bitmap[top : top + height, left : left + width].copy()
        return Glyph(ink, glyph.left + left - _ROOM, glyph.top + top - _ROOM, glyph.advance + self.nib[0] - 1)
