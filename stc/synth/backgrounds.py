"""Background pictures, and patches cut from them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from random import Random
from typing import Literal

import cv2

from stc.core.arrays import Pixels
from stc.core.errors import StcError
from stc.core.files import find_files, locate, starter
from stc.core.images import SUFFIXES, ImageError, load_image, resize
from stc.effects.chance import Dice

type Kind = Literal["simple", "wild"]

_LONGEST_SIDE = 1024
_WINDOW = 128  # pictures in use at a time. The window slides with the index, so that a large folder is seldom decoded
_SAMPLES_PER_SLIDE = 256

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Patch:
    path: Path
    x: float  # 0 to 1, over the places where it fits
    y: float
    zoom: float
    mirrored: bool

    def apply(self, width: int, height: int, grey: bool) -> Pixels:
        """The picture is enlarged where it is too small."""
        picture = _CACHED[grey](self.path, grey)
        rows, columns = picture.shape[:2]
        zoom = max(self.zoom, width / columns, height / rows)
        w, h = min(columns, max(1, round(width / zoom))), min(rows, max(1, round(height / zoom)))
        x, y = round(self.x * (columns - w)), round(self.y * (rows - h))
        patch = picture[y : y + h, x : x + w]
        patch = cv2.flip(patch, 1) if self.mirrored else patch.copy()
        return patch if (w, h) == (width, height) else cv2.resize(patch, (width, height))


class Backgrounds:
    """A folder's `simple` and `wild` subfolders hold the two kinds. Any other picture serves as both."""

    def __init__(self, paths: Sequence[str | Path], seed: int) -> None:
        self._rejected: set[str] = set()
        self._files: dict[Kind, list[Path]] = {"simple": [], "wild": []}
        for path in map(locate, paths or [starter("backgrounds")]):
            files = find_files(path, SUFFIXES) if path.exists() else []
            if not files:
                raise StcError(f"{path}: no background pictures here")
            for file in files:
                folder = file.relative_to(path).parts[0].lower() if file != path else ""
                for kind, pool in self._files.items():
                    if folder == kind or folder not in self._files:
                        pool.append(file)
        for pool in self._files.values():
            pool[:] = pool or self._files["simple"] + self._files["wild"]
            Random(seed).shuffle(pool)

    def reject(self, error: ImageError) -> None:
        """Name a picture that turned out unreadable. It stays in the list, so that every worker draws alike."""
        if error.name not in self._rejected:
            self._rejected.add(error.name)
            log.error("%s", error)
        if any(self._rejected.issuperset(map(str, pool)) for pool in self._files.values()):
            raise StcError("None of the backgrounds can be read.")

    def sample(self, dice: Dice, index: int, kind: Kind, zoom: float | None = None) -> Patch:
        files = self._files[kind]
        path = files[(index // _SAMPLES_PER_SLIDE + dice.between(0, min(_WINDOW, len(files)) - 1)) % len(files)]
        return Patch(path, dice.random(), dice.random(), zoom or dice.log_uniform(0.6, 2), dice.chance(0.5))


def _load(path: Path, grey: bool) -> Pixels:
    picture = load_image(path, grey)
    height, width = picture.shape[:2]
    scale = _LONGEST_SIDE / max(height, width)
    return resize(picture, round(width * scale), round(height * scale)) if scale < 1 else picture


# Three times as many grey pictures fit the same memory. That pays where training draws a set's samples in any order.
_CACHED = {grey: lru_cache((2 * _WINDOW + 32) * (3 if grey else 1))(_load) for grey in (False, True)}
