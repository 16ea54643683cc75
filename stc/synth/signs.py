"""One sign of a scene: a block of rows or columns, set flat, with the box of each word and character."""

from dataclasses import dataclass

import cv2
import numpy as np

from stc.core.arrays import Box, Pixels
from stc.core.fonts import EM
from stc.core.images import resize
from stc.effects.chance import Dice
from stc.synth.layout import PAD, Ink, Layout
from stc.synth.phrases import Phrases
from stc.synth.typefaces import Typefaces
from stc.text.scripts import WORD


@dataclass(frozen=True, slots=True)
class Block:
    mask: Pixels
    words: list[tuple[str, Box]]
    characters: list[tuple[str, Box]]
    em: float  # pixels, of its smallest line


@dataclass(frozen=True, slots=True)
class Sign:
    """Lengths are in ems of the largest line."""

    lines: list[tuple[Layout, float]]  # each with its size
    leading: float
    align: float  # 0 left, 0.5 centred, 1 right
    stretch: float
    border: tuple[float, float]  # along the lines, and across them

    @classmethod
    def sample(
        cls, dice: Dice, kind: str, phrases: Phrases, typefaces: Typefaces, stretch: tuple[float, float]
    ) -> Sign:
        language = phrases.language(dice)
        vertical = kind == "columns" and language == "zh"
        count = {"word": 1, "print": dice.randint(3, 7)}.get(kind, dice.randint(1, 3))
        lines = []
        for number in range(count):
            if number and not vertical and dice.chance(0.25):
                language = phrases.language(dice)
            length = dice.choice({"word": (1,), "print": (1, 2, 3)}.get(kind, (1, 1, 2)))
            parts = [phrases.sample(dice, language) for _ in range(length)]
            # A gap that parts two runs of Han is wider than any between the characters of one.
            text = ("   " if dice.chance(0.3) else "").join(parts) if language == "zh" else " ".join(parts)
            size = 1 if kind == "print" or not number else dice.uniform(0.45, 1)
            lines.append((Layout.sample(dice, typefaces, text, vertical), size))
        dice.shuffle(lines)
        border = dice.uniform(0.05, 0.6), dice.uniform(0.05, 0.6)
        return cls(
            lines, dice.log_uniform(0.12, 0.7), dice.choice((0, 0.5, 0.5, 1)), dice.log_uniform(*stretch), border
        )

    def apply(self, typefaces: Typefaces, em: float, longest: float) -> Block | None:
        """At `em` pixels, or smaller so that no line is over `longest`. None if a glyph is blank."""
        inks = [(ink, layout.text, size) for layout, size in self.lines if (ink := layout.apply(typefaces))]
        if len(inks) < len(self.lines):
            return None
        em = min(em, longest * EM / max(ink.mask.shape[1] * size * self.stretch for ink, _, size in inks))
        smallest = em * min(size for _, size in self.lines)
        masks = [self._scale(ink, size * em / EM) for ink, _, size in inks]
        side, end = (round(border * smallest) for border in self.border)
        width = max(mask.shape[1] for mask in masks)
        block = np.zeros(
            (sum(len(m) + round(self.leading * em) + 2 for m in masks) + 2 * end, width + 2 * side), np.uint8
        )
        words, characters = [], []
        bottom = 0.0
        for (ink, text, size), mask in zip(inks, masks, strict=True):
            across, down = mask.shape[1] / ink.mask.shape[1], mask.shape[0] / ink.mask.shape[0]
            x = side + round(self.align * (width - mask.shape[1]))
            y = max(end, round(bottom + self.leading * em * size - PAD * down)) if bottom else end
            window = block[y : y + len(mask), x : x + mask.shape[1]]
            np.maximum(window, mask, out=window)
            boxes = [(x + a * across, y + b * down, x + c * across, y + d * down) for a, b, c, d in ink.boxes]
            words += [(word[0], _around(boxes[word.start() : word.end()])) for word in WORD.finditer(text)]
            characters += [pair for pair in zip(text, boxes, strict=True) if pair[0] != " "]
            bottom, height = y + ink.box[3] * down, y + len(mask) + end
        if self.lines[0][0].vertical:
            return Block(cv2.transpose(block[:height]), _transposed(words), _transposed(characters), smallest)
        return Block(block[:height], words, characters, smallest)

    def _scale(self, ink: Ink, scale: float) -> Pixels:
        return resize(ink.mask, round(ink.mask.shape[1] * scale * self.stretch), round(ink.mask.shape[0] * scale))


def _around(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _transposed(labelled: list[tuple[str, Box]]) -> list[tuple[str, Box]]:
    return [(text, (top, left, bottom, right)) for text, (left, top, right, bottom) in labelled]
