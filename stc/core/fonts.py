"""Font faces: which characters each one really draws, and their bitmaps."""

import logging
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTCollection, TTFont
from PIL import Image, ImageDraw, ImageFont

from stc.core.arrays import Pixels
from stc.core.errors import StcError

EM = 48  # pixels; every glyph is drawn once at this size, and scaled with its line
SUFFIXES = frozenset({".ttf", ".otf", ".ttc", ".otc"})

# These map a character to another letter's shape, which no table reveals.
_WRONG_GLYPHS = {"Ethiopic Hiwua": "ቭቮቯ", "Ethiopic Tint": "ቭቮቯፘፙ", "Ethiopic Wookianos": "ቭቮቯ"}
_TRADITIONAL = {"TC", "TW"}

logging.getLogger("fontTools").setLevel(logging.ERROR)  # it warns of harmless quirks in many good fonts


class Glyph(NamedTuple):
    """Ink, placed relative to the pen on the baseline, with y downwards."""

    bitmap: Pixels
    left: int
    top: int
    advance: float


class Face:
    """One face of a font file. In a collection it is the Traditional Chinese one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with open(path, "rb") as file:
                is_collection = file.read(4) == b"ttcf"
                fonts = TTCollection(file, lazy=True).fonts if is_collection else [TTFont(file, lazy=True)]
                names = [font["name"].getBestFamilyName() or path.stem for font in fonts]
                self.index = next((i for i, name in enumerate(names) if _TRADITIONAL & set(name.split())), 0)
                self.family: str = names[self.index]
                characters = _drawn_characters(fonts[self.index]) - set(_WRONG_GLYPHS.get(self.family, ""))
            if {"h", "p", "x"} <= characters and self._draws_capitals():
                characters = {c for c in characters if not c.islower()}
        except Exception as error:  # fontTools raises whatever a damaged table happens to cause
            raise StcError(f"{path}: not a usable font ({getattr(error, 'strerror', None) or error})") from None
        self.characters = frozenset(characters | {" "})

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in self.__dict__.items() if not key.startswith("_")}

    @cached_property
    def _font(self) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(self.path, EM, self.index, layout_engine=ImageFont.Layout.BASIC)

    @cached_property
    def _shaper(self) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(self.path, EM, self.index)

    def _draws_capitals(self) -> bool:
        """Whether its lower case is really capitals or small capitals: h doesn't rise and p doesn't descend."""
        h, p, x = (self._font.getbbox(c, anchor="ls") for c in "hpx")
        return x[1] - h[1] < 0.07 * EM and p[3] - x[3] < 0.07 * EM

    def glyph(self, character: str) -> Glyph | None:
        """None where a visible character comes out blank."""
        canvas = Image.new("L", (3 * EM, 3 * EM))
        try:
            ImageDraw.Draw(canvas).text((EM, 2 * EM), character, 255, self._font, anchor="ls")
            advance = self._font.getlength(character)
        except OSError:  # a damaged outline
            return None
        pixels = np.asarray(canvas)
        x, y, width, height = cv2.boundingRect(pixels)
        if character == " ":
            return Glyph(np.zeros((0, 0), np.uint8), 0, 0, min(max(advance, 0.25 * EM), 0.5 * EM))
        return Glyph(pixels[y : y + height, x : x + width].copy(), x - EM, y - 2 * EM, advance) if width else None

    def kerning(self, pair: str) -> float:
        length = self._shaper.getlength
        return length(pair) - length(pair[0]) - length(pair[1])


def _drawn_characters(font: TTFont) -> set[str]:
    """The character map, less blanks and any Han or Ethiopic letters that share one outline."""
    # Numbers for glyph names save parsing the real ones, which is most of the cost in a CJK font.
    font.setGlyphOrder([str(i) for i in range(font["maxp"].numGlyphs)])
    glyphs = {chr(code): int(name) for code, name in (font.getBestCmap() or {}).items() if name.isdigit()}
    outlines: dict[str, bytes | int] = dict(glyphs)
    missing: tuple[bytes | int, ...] = (0,)
    if "glyf" in font:
        data, offsets = font.reader["glyf"], font["loca"].locations
        outlines = {c: data[offsets[i] : offsets[i + 1]] for c, i in glyphs.items()}
        missing = (b"", data[offsets[0] : offsets[1]])
    sharing = defaultdict(list)
    for character, outline in outlines.items():
        if "\u4e00" <= character <= "\u9fff" or "\u1200" <= character <= "\u135a":
            sharing[outline].append(character)
    shared = {c for group in sharing.values() if len(group) > 1 for c in group}
    # Marks and format characters need shaping, which a line of separate glyphs cannot give them.
    return {c for c, o in outlines.items() if o not in missing and unicodedata.category(c)[0] not in "MCZ"} - shared
