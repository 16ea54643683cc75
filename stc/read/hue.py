"""Lettering that stands out by its hue: in grey it may fade into its ground, or drown in shadows and glare."""

import cv2
import numpy as np

from stc.core.arrays import Pixels
from stc.core.images import resize

_WEIGHTS = np.array([0.3, 1, 1])  # of brightness and the two chroma channels
_LEAST_SPREAD = 0.35  # of the picture by hue, against the grey one's. With no colour it is the weight of brightness.
_FLAT = 2  # levels; less spread is only noise
_MOST_PIXELS = 2_000_000  # a larger crop is shrunk, to save memory


def by_hue(crop: Pixels) -> Pixels | None:
    """A grey picture along the axis on which an RGB crop's colours differ most. None, if it shows nothing new."""
    if (scale := (_MOST_PIXELS / crop[..., 0].size) ** 0.5) < 1:
        crop = resize(crop, round(crop.shape[1] * scale), round(crop.shape[0] * scale))
    colours = cv2.cvtColor(crop, cv2.COLOR_RGB2YCrCb)
    spread = np.cov((colours[::2, ::2] * _WEIGHTS).reshape(-1, 3).T, bias=True)
    variances, axes = np.linalg.eigh(spread)
    if variances[-1] <= max(spread[0, 0] * (_LEAST_SPREAD / _WEIGHTS[0]) ** 2, _FLAT**2):
        return None
    along = cv2.transform(colours.astype(np.float32), (axes[:, -1] * _WEIGHTS)[None])
    return cv2.normalize(along, along, 0, 255, cv2.NORM_MINMAX).astype(np.uint8)
