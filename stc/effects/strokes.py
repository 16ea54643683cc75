"""Changing the weight of strokes, as far as none vanishes and no counter fills."""

import cv2
import numpy as np

from stc.core.arrays import Pixels


def thicken(mask: Pixels, nib: Pixels, most_closed: float) -> Pixels | None:
    """None if the ink, with the gaps between strokes that the nib closes, is `most_closed` times the ink before."""
    thick = cv2.dilate(mask, nib)
    return thick if cv2.sumElems(cv2.erode(thick, nib))[0] < most_closed * cv2.sumElems(mask)[0] else None


def reweigh(mask: Pixels, weight: int) -> tuple[Pixels, int]:
    """Strokes that are up to `weight` pixels wider, or thinner if it is negative. Also how far the ink spread."""
    if weight < 0:
        thin = cv2.erode(mask, np.ones((2, 2), np.uint8))
        return thin if cv2.sumElems(thin)[0] > 0.68 * cv2.sumElems(mask)[0] else mask, 0
    for size in range(weight + 1, 1, -1):
        nib = cv2.getStructuringElement(cv2.MORPH_ELLIPSE if size > 3 else cv2.MORPH_RECT, (size, size))
        if (thick := thicken(mask, nib, 1.07)) is not None:
            return thick, size // 2
    return mask, 0
