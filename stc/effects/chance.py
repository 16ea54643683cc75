"""Random draws. Every sample has a generator of its own, so that it depends on nothing but its seed and index."""

import math
from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate
from random import Random

import cv2
import numpy as np

from stc.core.arrays import Array

_TILE = 512


class Dice(Random):
    @classmethod
    def of(cls, seed: int, index: int) -> Dice:
        return cls((abs(seed) << 65) | ((seed < 0) << 64) | index)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def between(self, low: int, high: int) -> int:
        """As `randint`, in a third of the time."""
        return low + int(self.random() * (high - low + 1))

    def pick[T](self, items: Sequence[T]) -> T:
        """As `choice`, in a third of the time."""
        return items[int(self.random() * len(items))]

    def log_uniform(self, low: float, high: float) -> float:
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def spread(self, limit: float) -> float:
        """Within ±limit, and mostly near 0."""
        return self.uniform(-limit, limit) * self.random()


class Weighted[T]:
    """Items to draw in proportion to their weights."""

    def __init__(self, pairs: Iterable[tuple[T, float]]) -> None:
        kept = [pair for pair in pairs if pair[1] > 0]
        self.items = [item for item, _ in kept]
        self._ends = list(accumulate(weight for _, weight in kept))

    def __bool__(self) -> bool:
        return bool(self.items)

    def draw(self, dice: Dice) -> T:
        return self.items[bisect(self._ends, dice.random() * self._ends[-1], hi=len(self.items) - 1)]


@cache
def _noise_tile(grain: float) -> Array:
    tile: Array = np.random.default_rng(0).standard_normal((_TILE, _TILE), np.float32)
    if grain:
        tile = cv2.GaussianBlur(tile, (0, 0), grain)
    return np.tile(tile / tile.std(), (2, 2))


def noise(height: int, width: int, place: int, grain: float = 0, layer: int = 0) -> Array:
    """Noise of unit variance, blurred by `grain` pixels. It is cut from a tile made once, at a `place` of any size.

    The layers of one place are unrelated.
    """
    y, x = divmod((place + 77_777 * layer) % _TILE**2, _TILE)
    patch = _noise_tile(grain)[y : y + height, x : x + width]
    if patch.shape != (height, width):
        patch = cv2.copyMakeBorder(patch, 0, height - patch.shape[0], 0, width - patch.shape[1], cv2.BORDER_REFLECT)
    return patch
