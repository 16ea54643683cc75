"""Cutting the words of a labelled photo out as crops."""

from collections.abc import Iterator

from stc.core.arrays import Pixels
from stc.core.geometry import extent, straighten
from stc.data.samples import LabelledPhoto


def cut_words(photo: LabelledPhoto, margin: float, grey: bool = False) -> Iterator[tuple[Pixels, str, float]]:
    """Each word that has text: straightened, with its text and its margin in pixels. `margin` is in text heights."""
    words = [(word.polygon, word.text) for word in photo.words if word.text and not word.ignore]
    if words:
        image = photo.load(grey)
        for polygon, text in words:
            border = margin * min(extent(polygon))
            yield straighten(image, polygon, border), text, border
