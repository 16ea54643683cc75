"""Cutting the words of a labelled photo out as crops."""

from collections.abc import Iterator

import numpy as np

from stc.core.arrays import Array, Pixels, Polygon
from stc.core.geometry import extent, rectangle, sides, straighten
from stc.data.samples import LabelledPhoto


def cut_words(
    photo: LabelledPhoto, margin: float, grey: bool = False, askew: bool = False
) -> Iterator[tuple[Pixels, str, float]]:
    """Each word that has text: straightened, with its text and its margin in pixels. `margin` is in text heights.

    With `askew`, a tilted or curved word comes a second time as it stands, in an upright box that holds no other.
    """
    words = [(word.polygon, word.text) for word in photo.words if word.text and not word.ignore]
    if words:
        image = photo.load(grey)
        centres = np.array([word.polygon.mean(0) for word in photo.words if askew])
        for polygon, text in words:
            border = margin * min(extent(polygon))
            yield straighten(image, polygon, border), text, border
            if askew and (box := _upright_box(polygon, centres)) is not None:
                yield straighten(image, box, border), text, border


def _upright_box(polygon: Polygon, centres: Array) -> Polygon | None:
    """`centres` are those of all the photo's words, this one among them."""
    low, high = polygon.min(0), polygon.max(0)
    top, _ = sides(polygon)
    across, down = top[-1] - top[0]
    loose = 1.35 < (high - low)[1] / max(extent(polygon)[1], 1) < 3.5
    alone = ((low < centres) & (centres < high)).all(1).sum() == 1
    return rectangle((*low, *high)) if loose and alone and across > abs(down) else None
