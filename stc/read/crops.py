"""Reading a user's crop, which may be a loose box around a tilted or curved word."""

import math
from collections.abc import Callable

import cv2

from stc.core.arrays import Pixels
from stc.core.geometry import extent
from stc.core.images import resize
from stc.read.detector import Detector
from stc.read.photos import cut_out
from stc.read.recognizer import LOST, Pose, Reading, Recognizer

LONGEST = 3  # a crop any longer, against its shorter side, has no room for much of a tilt
SIDE, BORDER = 72, 12  # pixels of its shorter side for the detector, and around it
PENALTY = 0.2  # how much surer the straightened reading must be
_LEAST_LENGTH = 0.7  # of the first reading's; with less, the detector has found only a part


def read_crop(crop: Pixels, recognizer: Recognizer, detector: Callable[[], Detector]) -> Reading:
    """Where the prior finds the reading unlikely, the detector outlines the word, and that is read."""
    first = recognizer(crop)
    if not recognizer.has_prior or first.merit > LOST or max(crop.shape) > LONGEST * min(crop.shape):
        return first
    scale = SIDE / min(crop.shape)
    small = resize(crop, round(crop.shape[1] * scale), round(crop.shape[0] * scale))
    framed = cv2.cvtColor(cv2.copyMakeBorder(small, *(BORDER,) * 4, cv2.BORDER_REPLICATE), cv2.COLOR_GRAY2RGB)
    outlines = [(word.polygon - BORDER) / scale for word in detector().look(framed, framed)]
    if not outlines:
        return first
    word, _ = cut_out(crop, max(outlines, key=lambda outline: math.prod(extent(outline))))
    second = recognizer.look(word, Pose.of(word))
    whole = len(second.text) >= _LEAST_LENGTH * len(first.text)
    return second if whole and second.merit - PENALTY > first.merit else first
