"""What a crop's text stands on and among: a board with texture and edges, ornaments, and slivers of other text."""

from dataclasses import dataclass

import cv2
import numpy as np

from stc.core.arrays import Array, Box, Pixels
from stc.core.fonts import EM
from stc.effects.canvas import Colour, Levels
from stc.effects.chance import Dice
from stc.effects.compiled import compiled
from stc.synth.backgrounds import Patch
from stc.synth.layout import Ink

_ROOM = 40  # pixels added around a line's mask for its neighbours


@dataclass(slots=True)
class Surface:
    colour: Colour
    patch: Patch
    texture: float  # greatest departure from the colour, in grey levels

    def apply(self, width: int, height: int, channels: int) -> Array:
        if not self.texture:
            return _tint(np.zeros((height, width, channels), np.uint8), self.colour.levels(channels), 0.0)
        patch = self.patch.apply(width, height, channels == 1).reshape(height, width, channels)
        return _tint(patch, self.colour.levels(channels), self.texture)


@compiled
def _tint(patch: Pixels, levels: Levels, texture: float) -> Array:
    """Planes of a colour, with the patch's variation scaled to at most `texture`."""
    height, width, channels = patch.shape
    pixels, planes = patch.reshape(-1), np.empty((channels, height * width), np.float32)
    for channel in range(channels):
        total, low, high = 0, 255, 0
        for i in range(height * width):
            value = int(pixels[i * channels + channel])
            planes[channel, i] = value
            total, low, high = total + value, min(low, value), max(high, value)
        mean = total / (height * width)
        gain = min(1.5, texture / (max(high - mean, mean - low) + 1e-3))
        factor, offset = np.float32(gain), np.float32(levels[channel] - gain * mean)
        for i in range(height * width):
            planes[channel, i] = planes[channel, i] * factor + offset
    return planes.reshape(channels, height, width)


@dataclass(slots=True)
class Neighbours:
    """Other lines and words that reach into the crop. They are cut short, so that none is ever readable."""

    above: tuple[int, float] | None  # gap in pixels, and how far along the line is rolled
    below: tuple[int, float] | None
    before: int  # gap; 0 for none
    after: int

    @classmethod
    def sample(cls, dice: Dice) -> Neighbours:
        above, below = ((dice.between(3, 14), dice.random()) if dice.chance(0.5) else None for _ in range(2))
        before, after = (dice.between(5, 16) if dice.chance(0.3) else 0 for _ in range(2))
        return cls(above, below, before, after)

    def apply(self, ink: Ink, margins: Box) -> tuple[Ink, Box]:
        """The ink among its neighbours, and margins that end inside those at either end."""
        mask = cv2.copyMakeBorder(ink.mask, _ROOM, _ROOM, _ROOM, _ROOM, cv2.BORDER_CONSTANT)
        left, top, right, bottom = (int(edge) + _ROOM for edge in ink.box)
        line = mask[top:bottom].copy()
        sliver = min(int(0.4 * (bottom - top)), 20)
        if self.above and sliver:
            gap, roll = self.above
            mask[top - gap - sliver : top - gap] = _rolled(line[-sliver:], roll)
        if self.below and sliver:
            gap, roll = self.below
            mask[bottom + gap : bottom + gap + sliver] = _rolled(line[:sliver], roll)
        before, above, after, below = margins
        if self.before and (part := min(int(0.33 * (ink.boxes[-1][2] - ink.boxes[-1][0])), 16)):
            mask[top:bottom, left - self.before - part : left - self.before] = line[:, right - part : right]
            before = self.before + part - 1
        if self.after and (part := min(int(0.33 * (ink.boxes[0][2] - ink.boxes[0][0])), 16)):
            mask[top:bottom, right + self.after : right + self.after + part] = line[:, left : left + part]
            after = self.after + part - 1
        boxes = [(a + _ROOM, b + _ROOM, c + _ROOM, d + _ROOM) for a, b, c, d in ink.boxes]
        return Ink(mask, boxes, (left, top, right, bottom)), (before, above, after, below)


def _rolled(rows: Pixels, share: float) -> Pixels:
    cut = int(share * rows.shape[1])
    return np.concatenate([rows[:, cut:], rows[:, :cut]], 1)


@dataclass(slots=True)
class Ornament:
    """The edge of the board, a rule, a frame, a disc behind each character, or a wire across the text."""

    shape: str
    gap: int
    thickness: int
    side: float
    shade: float  # of the text's contrast

    @classmethod
    def sample(cls, dice: Dice, han: bool) -> Ornament:
        shape = dice.pick(("edge", "edge", "edge", "rule", "frame", "wire", "discs" if han else "edge"))
        shade = dice.uniform(-0.8, 0.45) if shape == "discs" else dice.uniform(-1, 1)
        return cls(shape, dice.between(2, 10), dice.between(1, 4), dice.random(), shade)

    def apply(self, ink: Ink) -> Pixels:
        """Its mask, over the same pixels as the ink's."""
        mask = np.zeros_like(ink.mask)
        height, width = mask.shape
        gap = min(self.gap, int(ink.box[0]) - 2)
        left, top, right, bottom = (int(e) + d for e, d in zip(ink.box, (-gap, -gap, gap, gap), strict=True))
        if self.shape == "edge":
            mask[:top] = 255 * (self.side < 0.65)
            mask[bottom:] = 255 * (self.side > 0.35)
            if self.thickness <= 2:
                mask[:, slice(0, left) if self.thickness == 1 else slice(right, None)] = 255
        elif self.shape == "rule":
            y = bottom if self.side < 0.7 else top
            cv2.line(mask, (0, y), (width, y), 255, self.thickness)
        elif self.shape == "frame":
            cv2.rectangle(mask, (left, top), (right, bottom), 255, self.thickness)
        elif self.shape == "wire":
            x, lean = int(self.side * width), (self.gap - 6) * width // 4
            cv2.line(mask, (x - lean, 0), (x + lean + 5, height), 255, min(self.thickness, 2), cv2.LINE_AA)
        else:
            for centre in ink.centres():
                outline = -1 if self.side < 0.7 else 2
                cv2.circle(mask, (int(centre.real), (top + bottom) // 2), int(0.62 * EM), 255, outline)
        return mask
