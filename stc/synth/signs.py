"""One sign of a scene: a block of rows or columns, set flat, with the box of each word."""

from dataclasses import dataclass

import cv2
import numpy as np

from stc.core.arrays import Box, Pixels
from stc.core.fonts import EM
from stc.core.images import resize
from stc.effects.chance import Dice
from stc.synth.layout import PAD, Layout
from stc.synth.phrases import Phrases
from stc.synth.typefaces import Typefaces
from stc.text.scripts import WORD


@dataclass(frozen=True, slots=True)
class Block:
    mask: Pixels
    words: list[tuple[str, Box]]
    em: float  # pixels, of its smallest line


@dataclass(frozen=True, slots=True)
class Sign:
    """Lengths are in ems of the largest line."""

    lines: list[tuple[Layout, float]]  # each with its size
    leading: float
    align: float  # 0 left, 0.5 centred, 1 right
    stretch: float

    @classmethod
    def sample(cls, dice: Dice, kind: str, phrases: Phrases, typefaces: Typefaces) -> "Sign":
        language = phrases.language(dice)
        vertical = kind == "columns" and language == "zh"
        count = {"word": 1, "print": dice.randint(3, 7)}.get(kind, dice.randint(1, 3))
        lines = []
        for number in range(count):
            if number and not vertical and dice.chance(0.25):
                language = phrases.language(dice)
            parts = [
                phrases.sample(dice, language) for _ in range(dice.choice((1, 2, 3) if kind == "print" else (1, 1, 2)))
            ]
            # A gap that parts two runs of Han is wider than any between the characters of one.
            text = ("   " if dice.chance(0.3) else "").join(parts) if language == "zh" else " ".join(parts)
            size = 1 if kind == "print" or not number else dice.uniform(0.45, 1)
            lines.append((Layout.sample(dice, typefaces, text, vertical), size))
        dice.shuffle(lines)
        return cls(lines, dice.log_uniform(0.12, 0.7), dice.choice((0, 0.5, 0.5, 1)), dice.log_uniform(0.65, 1.4))

    def apply(self, typefaces: Typefaces, em: float, longest: float) -> Block | None:
        """At `em` pixels, or smaller so that no line is over `longest`. None if a glyph is blank."""
        inks = [(ink, layout.text, size) for layout, size in self.lines if (ink := layout.apply(typefaces))]
        if len(inks) < len(self.lines):
            return None
        em = min(em, longest * EM / max(ink.mask.shape[1] * size * self.stretch for ink, _, size in inks))
        masks = [
            resize(
                ink.mask,
                round(ink.mask.shape[1] * size * em / EM * self.stretch),
                round(ink.mask.shape[0] * size * em / EM),
            )
            for ink, _, size in inks
        ]
        width = max(mask.shape[1] for mask in masks)
        block = np.zeros((sum(len(mask) + round(self.leading * em) + 2 for mask in masks), width), np.uint8)
        words: list[tuple[str, Box]] = []
        bottom = 0.0
        for (ink, text, size), mask in zip(inks, masks, strict=True):
            across, down = mask.shape[1] / ink.mask.shape[1], mask.shape[0] / ink.mask.shape[0]
            x = round(self.align * (width - mask.shape[1]))
            y = max(0, round(bottom + self.leading * em * size - PAD * down)) if words else 0
            window = block[y : y + len(mask), x : x + mask.shape[1]]
            np.maximum(window, mask, out=window)
            spread = PAD - ink.box[0]
            for word in WORD.finditer(text):
                corners = np.array(ink.boxes[word.start() : word.end()])
                near = (corners[:, :2].min(0) - spread) * (across, down) + (x, y)
                far = (corners[:, 2:].max(0) + spread) * (across, down) + (x, y)
                words.append((word[0], (near[0], near[1], far[0], far[1])))
            bottom, end = y + ink.box[3] * down, y + len(mask)
        smallest = em * min(size for _, size in self.lines)
        if self.lines[0][0].vertical:
            return Block(cv2.transpose(block[:end]), [(text, (b, a, d, c)) for text, (a, b, c, d) in words], smallest)
        return Block(block[:end], words, smallest)
