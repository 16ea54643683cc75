"""Font faces: finding them, which characters each one really draws, and their bitmaps."""

import logging
import os
from collections.abc import Callable
from copy import copy
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTCollection, TTFont
from PIL import Image, ImageDraw, ImageFont

from stc.core.arrays import Pixels
from stc.core.errors import StcError
from stc.core.files import find_files
from stc.core.outlines import find_blank, find_shared, read_outlines

EM = 48  # pixels; every glyph is drawn once at this size, and scaled with its line
_LARGEST = 8 * EM  # of a glyph
SUFFIXES = frozenset({".ttf", ".otf", ".ttc", ".otc"})

# These map a character to another letter's shape, which no table reveals.
_WRONG_GLYPHS = {
    "Ethiopic Hiwua": "ቭቮቯ",
    "Ethiopic Tint": "ቭቮቯፘፙ",
    "Ethiopic Wookianos": "ቭቮቯ",
    **dict.fromkeys(
        ("D050000L", "Standard Symbols PS", "Symbol", "Webdings", "Wingdings", "Zapf Dingbats"),
        "".join(map(chr, range(0x21, 0x100))),
    ),
}
_SYSTEM_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "$WINDIR/Fonts",
    "$LOCALAPPDATA/Microsoft/Windows/Fonts",
)

log = logging.getLogger(__name__)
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
        self.coordinates: list[float] = []  # on a variable font's axes
        try:
            with open(path, "rb") as file:
                is_collection = file.read(4) == b"ttcf"
                fonts = TTCollection(file, lazy=True).fonts if is_collection else [TTFont(file, lazy=True)]
                names = [font["name"].getBestFamilyName() or path.stem for font in fonts]
                self.index = next((i for i, name in enumerate(names) if {"TC", "TW"} & set(name.split())), 0)
                font = fonts[self.index]
                self.family: str = names[self.index]
                self.style: str = font["name"].getBestSubFamilyName() or ""
                self.variations = _variations(font)
                outlines, missing = read_outlines(font)
            if outlines and all(max(map(abs, self._font.getbbox(c))) > _LARGEST for c in islice(outlines, 20)):
                raise ValueError("its glyphs are many times the size of its em")
            self.faults = self._find_faults(outlines, missing)
        except Exception as error:  # fontTools raises whatever a damaged table happens to cause
            raise StcError(f"{path}: not a usable font ({getattr(error, 'strerror', None) or error})") from None
        self.characters = frozenset(outlines).difference(*self.faults.values()) | {" "}

    def _find_faults(self, outlines: dict[str, bytes], missing: bytes) -> dict[str, str]:
        """The mapped characters that must not be used, by cause."""
        h, p, x = (self._font.getbbox(c, anchor="ls") for c in "hpx")
        # In capitals and small capitals, h doesn't rise and p doesn't descend.
        capitals = set("hpx") <= outlines.keys() and max(x[1] - h[1], p[3] - x[3]) < 0.07 * EM
        blank = find_blank(outlines, missing, lambda character: self.glyph(character) is not None)
        faults = {
            "blank": blank,
            "duplicated": find_shared({c: outline for c, outline in outlines.items() if c not in blank}),
            "wrong shape": outlines.keys() & set(_WRONG_GLYPHS.get(self.family, "")),
            "drawn as capitals": set(filter(str.islower, outlines)) - blank if capitals else set(),
        }
        return {cause: "".join(sorted(characters)) for cause, characters in faults.items() if characters}

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in self.__dict__.items() if not key.startswith("_")}

    def instances(self) -> list[Face]:
        """Each named weight of a variable font; otherwise the face itself."""
        faces = [copy(self) for _ in self.variations]
        for face, (style, coordinates) in zip(faces, self.variations.items(), strict=True):
            face.style, face.coordinates = style, coordinates
        return faces or [self]

    def pillow(self, size: int, engine: ImageFont.Layout | None = None) -> ImageFont.FreeTypeFont:
        font = ImageFont.truetype(self.path, size, self.index, layout_engine=engine)
        if self.coordinates:
            font.set_variation_by_axes(self.coordinates)
        return font

    @cached_property
    def _font(self) -> ImageFont.FreeTypeFont:
        return self.pillow(EM, ImageFont.Layout.BASIC)

    @cached_property
    def _shaped_length(self) -> Callable[[str], float]:
        return lru_cache(maxsize=4096)(self.pillow(EM).getlength)

    @cached_property
    def cursive(self) -> bool:
        """Whether its small letters join up. Nobody spaces such letters out, or writes a word in their capitals."""
        if not self.characters.issuperset("ue") or not all(map(self.glyph, "ue")):
            return False
        image = Image.new("L", (4 * EM, 2 * EM))
        ImageDraw.Draw(image).text((EM // 2, EM), "ueu", 255, self._font, "ls")
        return cv2.connectedComponents((np.asarray(image) > 60).astype(np.uint8))[0] == 2

    def glyph(self, character: str) -> Glyph | None:
        """None where a visible character comes out blank, or absurdly large."""
        try:
            advance = self._font.getlength(character)
            mask, (left, top) = self._font.getmask2(character, "L", anchor="ls")
        except OSError, Image.DecompressionBombError:  # a damaged outline
            return None
        if character == " ":
            return Glyph(np.zeros((0, 0), np.uint8), 0, 0, min(max(advance, 0.25 * EM), 0.5 * EM))
        if not all(mask.size) or max(*mask.size, abs(left), abs(top), advance) > _LARGEST:
            return None
        image = Image.new("L", mask.size)
        image.im.paste(mask, (0, 0, *mask.size))
        pixels = np.frombuffer(image.tobytes(), np.uint8).reshape(mask.size[::-1])
        x, y, width, height = cv2.boundingRect(pixels)
        return Glyph(pixels[y : y + height, x : x + width].copy(), left + x, top + y, advance) if width else None

    def kerning(self, pair: str) -> float:
        length = self._shaped_length
        return length(pair) - length(pair[0]) - length(pair[1])


def _variations(font: TTFont) -> dict[str, list[float]]:
    if "fvar" not in font:
        return {}
    axes = [axis.axisTag for axis in font["fvar"].axes]
    return {
        font["name"].getDebugName(instance.subfamilyNameID) or "": [instance.coordinates[axis] for axis in axes]
        for instance in font["fvar"].instances
    }


def open_faces(path: Path) -> list[Face]:
    """The faces in a file, a folder, or `system`. A file that cannot be used is logged and passed over."""
    system = str(path) == "system"
    folders = [Path(os.path.expandvars(os.path.expanduser(folder))) for folder in _SYSTEM_FOLDERS]
    places = [folder for folder in folders if folder.is_dir()] if system else [path]
    faces: list[Face] = []
    for file in (file for place in places for file in find_files(place, SUFFIXES)):
        try:
            faces += Face(file).instances()
        except StcError as error:
            if file == path:
                raise
            log.log(logging.WARNING if system else logging.ERROR, "%s", error)
    if not faces:
        raise StcError(f"{path}: no usable fonts ({', '.join(sorted(SUFFIXES))})")
    return faces
