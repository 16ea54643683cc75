"""What the rendering recipes share: their common settings, their material, and bounded retries."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable
from itertools import filterfalse
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from stc.core.arrays import Array, Box
from stc.core.errors import UsageError
from stc.core.images import ImageError
from stc.core.output import some
from stc.core.page import Word
from stc.core.recipes import Settings
from stc.effects.chance import Dice
from stc.effects.warp import View
from stc.synth.backgrounds import Backgrounds
from stc.synth.samples import Crop, Scene
from stc.synth.typefaces import Typefaces
from stc.text.charset import read_charset
from stc.text.lexicon import MAX_WORD_LENGTH, Lexicon, read_lexicons

MAX_COUNT = 999_999_999  # LMDB keys have nine digits
_TRIES = 200

Length = Annotated[int, Field(ge=1, le=MAX_WORD_LENGTH)]
Stretch = Annotated[float, Field(ge=0.2, le=5)]

log = logging.getLogger(__name__)


class SynthSettings(Settings):
    """The settings of every rendering recipe; docs/rendering.md explains them."""

    base: str
    count: Annotated[int, Field(ge=1, le=MAX_COUNT)] = 1000
    seed: int = 0
    lexicon: list[str] = Field(default_factory=list)
    fonts: list[str] = Field(default_factory=list)
    backgrounds: list[str] = Field(default_factory=list)
    charset: str = ""
    min_length: Length = 1
    max_length: Length = MAX_WORD_LENGTH
    boxes: bool = False
    masks: bool = False
    glyph_cache_mb: Annotated[float, Field(ge=1)] = 256
    jpeg_quality: Annotated[int, Field(ge=1, le=100)] = 95

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if self.min_length > self.max_length:
            raise ValueError("min_length is above max_length")
        return self


class Engine[S: SynthSettings, Sample: (Crop, Scene)](ABC):
    def __init__(self, settings: S, charset: str | None = None) -> None:
        """Only characters of `charset` are drawn, or of the recipe's own, if there is one."""
        self.settings = settings
        self.charset = charset or (read_charset(Path(settings.charset)) if settings.charset else "")
        self.typefaces = Typefaces(settings.fonts, settings.glyph_cache_mb)
        self.backgrounds = Backgrounds(settings.backgrounds, settings.seed)
        self.characters = self.typefaces.characters
        self.lexicons = self.read_lexicons()
        self._keep(self.characters.issuperset, "that no font can draw")
        if self.charset:
            self.characters = self.characters.intersection(self.charset)
            self._keep(self.characters.issuperset, "with characters outside the character set")
        self._keep(lambda word: len(word) <= settings.max_length, f"of over {settings.max_length} characters")

    def read_lexicons(self) -> list[Lexicon]:
        return read_lexicons(self.settings.lexicon)

    def _keep(self, wanted: Callable[[str], bool], reason: str) -> None:
        skipped = dict.fromkeys(word for lexicon in self.lexicons for word in filterfalse(wanted, lexicon))
        report_skipped(skipped, reason)
        if skipped:
            self.lexicons = [{w: count for w, count in words.items() if w not in skipped} for words in self.lexicons]

    def __getitem__(self, index: int) -> Sample:
        return self.persist(self.attempt, index)

    def persist[T](self, attempt: Callable[[Dice, int], T | None], index: int) -> T:
        dice = Dice.of(self.settings.seed, index)
        for _ in range(_TRIES):
            try:
                if sample := attempt(dice, index):
                    return sample
            except ImageError as error:
                self.backgrounds.reject(error)
        raise UsageError(
            f"Sample {index} was unreadable {_TRIES} times running. "
            "Check that the recipe's text can stand out from its backgrounds and fit its size."
        )

    @abstractmethod
    def attempt(self, dice: Dice, index: int) -> Sample | None:
        """None asks for another draw."""


def report_skipped(words: Collection[str], reason: str) -> None:
    if words:
        log.warning("Skipped %d words %s: %s", len(words), reason, some(words))


def place(view: View, labelled: Iterable[tuple[str, Box]], points: int = 2, corner: complex = 0) -> list[Word]:
    """Boxes of the view's source as polygons in its picture, with `points` along the top and along the bottom."""
    words = []
    for text, (left, top, right, bottom) in labelled:
        along = np.linspace(left, right, points)
        outline: Array = view.locate(np.concatenate([along + 1j * top, along[::-1] + 1j * bottom])) + corner
        words.append(Word(text, np.stack([outline.real, outline.imag], 1)))
    return words
