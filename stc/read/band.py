"""The band: where a line of text lies across its crop, as the recogniser estimates it at each character.

It is three numbers, in crop heights: how far the line's middle is below the crop's, how far its bottom is to the right
of its top, and how much taller than the crop it is. So zeros stand for the whole crop.
"""

import numpy as np

from stc.core.arrays import Array, Pixels
from stc.core.geometry import straighten
from stc.read.inputs import HEIGHT

MARGIN = 0.1  # above and below the line, as a share of its height
_RIDGE = np.diag([1e-6, 0.05, 0.1])
_ALONG = np.linspace(0, 1, 9)  # the places of an outline's corners
_THINNEST = 0.1  # crop heights


def encode_band(band: Array, height: int, scale: float) -> Array:
    """(N, 3), from a rendered crop's `band`. The network sees that crop `scale` times as long."""
    top, bottom = band.T
    middle, down = (top + bottom) / 2, bottom - top
    return np.stack([middle.imag / height - 0.5, down.real * scale / HEIGHT, down.imag / height - 1], 1)


def cut_band(crop: Pixels, places: Array, bands: Array, weights: Array) -> Pixels:
    """The line, straightened from end to end. Its `bands` were seen at rising `places`, from 0 to 1 along the crop."""
    height, width = crop.shape
    centre, reach = (places[0] + places[-1]) / 2, max((places[-1] - places[0]) / 2, 1 / width)
    # A parabola for each number. The ridge keeps flat what a few characters cannot show.
    powers = np.vander((places - centre) / reach, 3, increasing=True)
    weighted = powers.T * weights
    fit = np.linalg.solve(weighted @ powers + _RIDGE, weighted @ np.nan_to_num(bands).clip(-1, 1))
    wanted = (_ALONG - centre) / reach
    seen = wanted.clip(-1, 1)
    drop, lean, growth = (np.vander(seen, 3, increasing=True) @ fit).T
    drop += (wanted - seen) * (fit[1, 0] + 2 * fit[2, 0] * seen)  # past the last characters it runs straight on
    middle = np.stack([_ALONG * width, (drop.clip(-0.6, 0.6) + 0.5) * height], 1)
    half = np.stack([lean, np.maximum(growth + 1, _THINNEST)], 1) * (0.5 + MARGIN) * height
    return straighten(crop, np.concatenate([middle - half, (middle + half)[::-1]]), 0, 2 * HEIGHT)
