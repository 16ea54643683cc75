"""Pictures as the networks take them, in reading and in training alike."""

import cv2
import numpy as np

from stc.core.arrays import Array, Pixels
from stc.core.images import resize
from stc.core.models import SPOTTER, TPS

HEIGHT = 32
FRAME = 4  # pixels of a crop to each output frame
EDGE = 4  # empty pixels before a crop; at least as many follow it

# How each architecture's pictures are prepared. A spotter adds the `side` that photos are scaled to.
PREPROCESSING: dict[str, dict[str, object]] = {
    "recognizer": {"colour": "grey", "height": HEIGHT, "normalise": "per crop"},
    "detector": {"colour": "rgb", "normalise": "in the network"},
    TPS: {"colour": "grey", "size": "the network's", "normalise": "in the network"},
    SPOTTER: {"colour": "rgb", "normalise": "in the network"},
}


def scale_crop(crop: Pixels, stretch: float = 1, limit: int = 16_000) -> Pixels:
    """A grey row, or transposed column, at the recogniser's height."""
    height, width = crop.shape
    return resize(crop, min(max(round(width * stretch * HEIGHT / height), 8), limit), HEIGHT)


def padded_width(width: int) -> int:
    return -(-(width + 2 * EDGE) // 8) * 8


def standardise(crop: Pixels) -> Array:
    """A scaled crop with zero mean and unit variance, between its empty edges."""
    mean, deviation = (value.item() for value in cv2.meanStdDev(crop))
    padded = np.zeros((HEIGHT, padded_width(crop.shape[1])), np.float32)
    padded[:, EDGE : EDGE + crop.shape[1]] = (crop - np.float32(mean)) * np.float32(1 / (deviation + 4))
    return padded
