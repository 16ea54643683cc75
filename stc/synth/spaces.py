"""Finding room for text in a picture."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from stc.core.arrays import Array, Pixels, Polygon
from stc.core.images import to_grey
from stc.effects.chance import Dice

_TRIES = 30


class Space(NamedTuple):
    x: int
    y: int
    deviation: float  # of the greys there


class Spaces:
    def __init__(self, image: Pixels, keep_clear: Sequence[Polygon]) -> None:
        self._sums, self._squares = cv2.integral2(to_grey(image), sdepth=cv2.CV_64F)
        self._taken: Array = np.zeros(image.shape[:2], np.uint8)
        for polygon in keep_clear:
            cv2.fillPoly(self._taken, [polygon.round().astype(np.int32)], (1,))

    def take(self, dice: Dice, width: int, height: int, calm: float) -> Space | None:
        """A free rectangle whose greys deviate by at most `calm`."""
        rows, columns = self._taken.shape
        for _ in range(_TRIES if width <= columns and height <= rows else 0):
            x, y = dice.between(0, columns - width), dice.between(0, rows - height)
            mean, squares = (_mean(table, x, y, width, height) for table in (self._sums, self._squares))
            deviation, window = math.sqrt(max(squares - mean**2, 0)), self._taken[y : y + height, x : x + width]
            if deviation <= calm and not cv2.countNonZero(window):
                window[:] = 1
                return Space(x, y, deviation)
        return None


def _mean(sums: Array, x: int, y: int, width: int, height: int) -> float:
    return (sums[y + height, x + width] - sums[y, x + width] - sums[y + height, x] + sums[y, x]) / (width * height)
