"""What the recipes make."""

from dataclasses import dataclass

from stc.core.arrays import Array, Pixels
from stc.core.page import Word


@dataclass(slots=True, eq=False)
class Crop:
    """One word or line. `characters` and `mask` are there when the recipe sets `boxes` and `masks`."""

    image: Pixels
    text: str
    vertical: bool = False
    centres: Array | None = None  # of each character, in pixels along the text
    characters: list[Word] | None = None
    mask: Pixels | None = None  # 255 on the labelled ink
    band: Array | None = None  # (N, 2): the line's top and bottom at each character, as pixels along + 1j * across


@dataclass(slots=True, eq=False)
class Scene:
    image: Pixels
    words: list[Word]
    characters: list[Word] | None = None
    mask: Pixels | None = None
