"""Painting on float planes, (C, H, W) in 0 to 255: NumPy is several times faster on these than on RGB pixels."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from stc.core.arrays import Array, Pixels
from stc.effects.chance import Dice
from stc.effects.compiled import compiled

Levels = tuple[float, float, float]


class Colour(NamedTuple):
    """A grey level and a tint that leaves it unchanged, so that contrast holds in grey and in colour alike."""

    grey: float
    red: float = 0
    blue: float = 0

    @classmethod
    def sample(cls, dice: Dice, grey: float) -> Colour:
        vivid = 0.15 if dice.chance(0.4) else 2.0
        red, blue = dice.uniform(-255, 255), dice.uniform(-255, 255)
        amount = _room(grey, red, blue) * min(1, vivid * dice.random())
        return cls(grey, red * amount, blue * amount)

    @classmethod
    def of(cls, red: float, green: float, blue: float) -> Colour:
        grey = 0.299 * red + 0.587 * green + 0.114 * blue
        return cls(grey, red - grey, blue - grey)

    def lit_like(self, surface: Colour) -> Colour:
        """The same grey, with some of a surface's tint, as if one light fell on both."""
        red, blue = 0.7 * self.red + 0.4 * surface.red, 0.7 * self.blue + 0.4 * surface.blue
        amount = min(1, _room(self.grey, red, blue))
        return Colour(self.grey, red * amount, blue * amount)

    @classmethod
    def against(cls, dice: Dice, grey: float, contrast: float) -> Colour:
        """A colour at least `contrast` (up to 127) lighter or darker than `grey`."""
        darker, lighter = max(grey - contrast, 0), max(255 - grey - contrast, 0)
        offset = dice.random() * (darker + lighter)
        return cls.sample(dice, offset if offset < darker else 255 - (offset - darker))

    def levels(self, channels: int) -> Levels:
        """Red, green and blue, or the grey three times."""
        grey, red, blue = float(self.grey), self.red, self.blue
        return (grey, grey, grey) if channels == 1 else (grey + red, grey + _green(red, blue), grey + blue)


def _green(red: float, blue: float) -> float:
    return -(0.299 * red + 0.114 * blue) / 0.587


def _room(grey: float, red: float, blue: float) -> float:
    """How many times the tint can be added before a channel leaves 0 to 255."""
    green = _green(red, blue)
    return min((255 - grey) / (max(red, green, blue) + 1e-3), grey / (1e-3 - min(red, green, blue)))


def to_planes(image: Pixels) -> Array:
    return (image[None] if image.ndim == 2 else image.transpose(2, 0, 1)).astype(np.float32, order="C")


def to_pixels(planes: Array) -> Pixels:
    channels = _round(planes)
    return channels[0] if len(channels) == 1 else cv2.merge(tuple(channels))


@compiled
def _round(planes: Array) -> Pixels:
    pixels = np.empty(planes.shape, np.uint8)
    source, target = planes.reshape(-1), pixels.reshape(-1)
    for i in range(len(source)):
        target[i] = np.int32(min(max(source[i] + np.float32(0.5), np.float32(0)), np.float32(255)))
    return pixels


@compiled
def cover(planes: Array, levels: Levels, mask: Pixels, opacity: float) -> None:
    """Lay a colour on the planes, in place, through a mask of 0 to 255."""
    unit = np.float32(opacity / 255)
    for channel in range(len(planes)):
        level = np.float32(levels[channel])
        for y in range(mask.shape[0]):
            for x in range(mask.shape[1]):
                planes[channel, y, x] += (level - planes[channel, y, x]) * (np.float32(mask[y, x]) * unit)


@lru_cache(maxsize=1024)
def ramp(length: int) -> Array:
    return np.linspace(-0.5, 0.5, length, dtype=np.float32)


@lru_cache(maxsize=64)
def _disc(radius: int) -> Array:
    y, x = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return (x * x + y * y <= radius * (radius + 0.8)).astype(np.uint8)


def grow(mask: Pixels, radius: float) -> Pixels:
    """Thicken ink by a number of pixels that need not be whole."""
    whole, part = int(radius), radius % 1
    inner = cv2.dilate(mask, _disc(whole)) if whole else mask
    return cv2.addWeighted(inner, 1 - part, cv2.dilate(mask, _disc(whole + 1)), part, 0) if part else inner


def blur(image: Pixels, sigma: float) -> Pixels:
    """Gaussian. OpenCV's own works out an exact kernel on each call, which takes longer than blurring a crop."""
    kernel = _gaussian(round(sigma, 2))
    return cv2.sepFilter2D(image, -1, kernel, kernel)


@lru_cache(maxsize=1024)
def _gaussian(sigma: float) -> Array:
    return cv2.getGaussianKernel(2 * int(2.5 * sigma + 0.6) + 1, sigma, cv2.CV_32F)


def shift(mask: Pixels, x: float, y: float) -> Pixels:
    return cv2.warpAffine(mask, np.array([[1, 0, x], [0, 1, y]], np.float32), mask.shape[::-1])
