"""Matching found polygons to labelled ones by IoU, as ICDAR 2015 does."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import shapely

from stc.core.arrays import Array
from stc.core.geometry import shapes
from stc.core.page import Word
from stc.score.counts import Counts

_EDGE_MARKS = "!?.:,*\"()·[]/'"


class Overlaps:
    """Areas for one photo. `shared` has a row for each label and a column for each found word."""

    def __init__(self, truth: Sequence[Word], found: Sequence[Word]) -> None:
        self.truth, self.found = truth, found
        self.labels, self.words = shapes([w.polygon for w in truth]), shapes([w.polygon for w in found])
        rows, columns = shapely.STRtree(self.words).query(self.labels)
        self.shared = np.zeros((len(truth), len(found)))
        self.shared[rows, columns] = shapely.area(shapely.intersection(self.labels[rows], self.words[columns]))
        self.label_areas, self.word_areas = shapely.area(self.labels)[:, None], shapely.area(self.words)
        self.cared = np.array([not word.ignore for word in truth], bool)

    def counted(self, cared: Array, limit: float = 0.5) -> Array:
        """The found words that have no more than `limit` of their area in any one don't-care."""
        return np.asarray(~(self.shared[~cared] > limit * self.word_areas).any(0))

    def pair(self, cared: Array) -> tuple[list[tuple[int, int]], int]:
        """Each label, in order, takes the first free word with IoU over 0.5. Also how many words count."""
        free, pairs = self.counted(cared), []
        predictions = int(free.sum())
        close = (self.shared > 0.5 * (self.label_areas + self.word_areas - self.shared)) & cared[:, None]
        taken = -1
        for label, word in np.argwhere(close).tolist():
            if label != taken and free[word]:
                pairs.append((label, word))
                taken, free[word] = label, False
        return pairs, predictions


def count_detections(overlaps: Overlaps) -> Counts:
    pairs, predictions = overlaps.pair(overlaps.cared)
    return Counts(len(pairs), predictions, int(overlaps.cared.sum()))


def read_pairs(overlaps: Overlaps) -> tuple[list[tuple[Word, Word]], Counts]:
    """The pairs whose texts are to be compared, and counts with no matches yet. A box with no text is a don't-care."""
    cared = overlaps.cared & np.array([word.text is not None for word in overlaps.truth], bool)
    pairs, predictions = overlaps.pair(cared)
    return [(overlaps.truth[i], overlaps.found[j]) for i, j in pairs], Counts(0, predictions, int(cared.sum()))


def icdar_match(label: str, reading: str) -> bool:
    """Without case. The label may lose one punctuation mark at each end."""
    label, reading = label.upper(), reading.upper()
    starts = (0, 1) if label[:1] in _EDGE_MARKS else (0,)
    ends = (len(label), len(label) - 1) if label[-1:] in _EDGE_MARKS else (len(label),)
    return any(label[start:end] == reading for start in starts for end in ends)


def count_readings(overlaps: Overlaps, same: Callable[[str, str], bool] = icdar_match) -> Counts:
    pairs, unmatched = read_pairs(overlaps)
    return replace(unmatched, matches=sum(b.text is not None and same(a.text or "", b.text) for a, b in pairs))
