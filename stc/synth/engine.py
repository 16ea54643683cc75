"""What the rendering recipes share: their common settings, their material, and bounded retries."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from pydantic import Field

from stc.core.arrays import Array, Pixels
from stc.core.errors import UsageError
from stc.core.page import Word
from stc.core.recipes import Settings
from stc.effects.chance import Dice
from stc.synth.backgrounds import Backgrounds
from stc.synth.typefaces import Typefaces
from stc.text.lexicon import Lexicon, read_lexicons

_TRIES = 60


@dataclass(frozen=True, slots=True)
class Crop:
    image: Pixels
    text: str
    vertical: bool = False
    centres: Array | None = None  # of each character, in pixels along the text


@dataclass(frozen=True, slots=True)
class Scene:
    image: Pixels
    words: list[Word]


class SynthSettings(Settings):
    base: str
    seed: int = 0
    lexicon: list[str] = Field(default_factory=list)
    fonts: list[str] = Field(default_factory=list)
    backgrounds: list[str] = Field(default_factory=list)
    glyph_cache_mb: Annotated[float, Field(ge=1)] = 256
    jpeg_quality: Annotated[int, Field(ge=1, le=100)] = 95


S = TypeVar("S", bound=SynthSettings)
Sample = TypeVar("Sample", Crop, Scene)


class Engine(ABC, Generic[S, Sample]):
    def __init__(self, settings: S, charset: str | None = None) -> None:
        """Only characters of `charset` are drawn, if there is one."""
        self.settings = settings
        self.typefaces = Typefaces(settings.fonts, settings.glyph_cache_mb)
        self.backgrounds = Backgrounds(settings.backgrounds, settings.seed)
        self.characters = self.typefaces.characters.intersection(charset) if charset else self.typefaces.characters
        drawable = self.characters.issuperset
        lexicons = self.read_lexicons()
        self.skipped = list(dict.fromkeys(word for lexicon in lexicons for word in lexicon if not drawable(word)))
        self.lexicons = [{word: count for word, count in lexicon.items() if drawable(word)} for lexicon in lexicons]
        if not any(self.lexicons):
            raise UsageError(
                f"The fonts can draw none of the words, such as {self.skipped[0]!r}. Add --fonts that can."
            )

    def read_lexicons(self) -> list[Lexicon]:
        return read_lexicons(self.settings.lexicon)

    def notes(self) -> list[str]:
        """What a user should be told was left out."""
        named = ", ".join(map(repr, self.skipped[:10])) + (", ..." if len(self.skipped) > 10 else "")
        return (
            [f"Skipped {len(self.skipped)} words that cannot be drawn with these fonts and characters: {named}"]
            if self.skipped
            else []
        )

    def __getitem__(self, index: int) -> Sample:
        dice = Dice.of(self.settings.seed, index)
        for _ in range(_TRIES):
            if sample := self.attempt(dice, index):
                return sample
        raise UsageError(
            f"Sample {index} was unreadable {_TRIES} times running. "
            "Check that the recipe's text can stand out from its backgrounds and fit its size."
        )

    @abstractmethod
    def attempt(self, dice: Dice, index: int) -> Sample | None:
        """None asks for another draw."""
