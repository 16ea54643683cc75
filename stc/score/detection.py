"""Matching found polygons to labelled ones, by ICDAR 2015's rule."""

from collections.abc import Sequence

import numpy as np
import shapely

from stc.core.geometry import shape
from stc.core.page import Word
from stc.score.counts import Counts


def count_detections(truth: Sequence[Word], found: Sequence[Word]) -> Counts:
    """A word with over half its area in one don't-care is dropped. Each label takes the first word with IoU over 0.5."""
    labels, words = (np.array([shape(word.polygon) for word in group], object) for group in (truth, found))
    cared = np.array([not word.ignore for word in truth], bool)
    shared = shapely.area(shapely.intersection(labels[:, None], words[None]))
    free = ~(shared[~cared] > 0.5 * shapely.area(words)).any(0)
    predictions = int(free.sum())
    for hits in (shared > 0.5 * (shapely.area(labels)[:, None] + shapely.area(words) - shared))[cared]:
        free[np.flatnonzero(hits & free)[:1]] = False
    return Counts(predictions - int(free.sum()), predictions, int(cared.sum()))
