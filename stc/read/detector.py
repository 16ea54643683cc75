"""Finding words: the network marks each word's core, which is grown back to the word's own size."""

import math
from itertools import product

import cv2
import numpy as np

from stc.core.arrays import Array, Pixels
from stc.core.geometry import extent
from stc.core.images import resize
from stc.core.page import Word
from stc.read.outlines import CORE_STRIDE, find_words
from stc.read.runtime import Runtime

PIXELS = (500_000, 1_000_000)  # a picture is scaled into this range of areas
MOST_ZOOM = 2.0
_LEAST_SIDE = 640  # but a long, narrow one is not shrunk below this
_MOST_PIXELS = 40_000_000
_TILE, _OVERLAP = 1024, 128  # a larger picture goes through the network in tiles, to bound memory

# Thicknesses, in pixels at the working scale, beyond which the network does better at another scale.
_THIN, _THICK = 13, 110
_WIDE_ZOOM, _CLOSE_ZOOM = 0.3, 2.5


def working_scale(width: int, height: int) -> float:
    area = width * height
    fitted = min(math.sqrt(min(max(area, PIXELS[0]), PIXELS[1]) / area), MOST_ZOOM)
    return max(fitted, min(1, _LEAST_SIDE / min(width, height), math.sqrt(_MOST_PIXELS / area)))


class Detector:
    """Gives words without text, in pixels of an RGB image."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def __call__(self, image: Pixels) -> list[Word]:
        return self._look(_scaled(image, working_scale(*image.shape[:2])), image)

    def at_all_scales(self, image: Pixels) -> list[list[Word]]:
        """The words at the working scale, huge ones from afar, and tiny ones from close up. They may overlap."""
        scale = working_scale(*image.shape[:2])
        working = _scaled(image, scale)
        usual = self._look(working, image)
        huge = [word for word in self._look(_scaled(working, _WIDE_ZOOM), image) if _thickness(word) * scale > _THICK]
        # A close look costs six times the first, so it takes a sign that small print was missed.
        thin = sum(_thickness(word) * scale < _THIN for word in usual)
        if scale > 0.67 or thin < 0.2 * len(usual) or (huge and not usual):
            return [usual, huge]
        close = self._look(_scaled(image, min(1, _CLOSE_ZOOM * scale)), image)
        return [usual, huge, [word for word in close if _thickness(word) * scale < 2 * _THIN]]

    def _look(self, scaled: Pixels, image: Pixels) -> list[Word]:
        """At the scale of `scaled`, which is a copy of the image."""
        rows, columns = scaled.shape[:2]
        cores, thickness = self._maps(cv2.copyMakeBorder(scaled, 0, -rows % 32, 0, -columns % 32, cv2.BORDER_REPLICATE))
        inside = cores[: -(-rows // CORE_STRIDE), : -(-columns // CORE_STRIDE)]
        back = np.array([image.shape[1] / columns, image.shape[0] / rows])
        return [Word(None, polygon * back, score) for polygon, score in find_words(inside, thickness)]

    def _maps(self, image: Pixels) -> list[Array]:
        rows, columns = image.shape[:2]
        if rows * columns <= (_TILE + _OVERLAP) ** 2:
            return [batch[0] for batch in self._runtime({"image": image[None]})]
        maps = {stride: np.empty((rows // stride, columns // stride), np.float32) for stride in (2, 4)}
        for y, x in product(*(range(0, side, _TILE - _OVERLAP) for side in (rows, columns))):
            top, left = max(y - _OVERLAP, 0), max(x - _OVERLAP, 0)
            tile = np.ascontiguousarray(image[top : y + _TILE, left : x + _TILE])
            # Each tile's far edge is written over by the next, which sees it with its surroundings.
            for (stride, whole), part in zip(maps.items(), self._runtime({"image": tile[None]}), strict=True):
                part = part[0, (y - top) // stride :, (x - left) // stride :]
                whole[y // stride :, x // stride :][: part.shape[0], : part.shape[1]] = part
        return list(maps.values())


def _scaled(image: Pixels, scale: float) -> Pixels:
    return resize(image, round(image.shape[1] * scale), round(image.shape[0] * scale))


def _thickness(word: Word) -> float:
    return min(extent(word.polygon))
