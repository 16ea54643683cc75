"""DetEval (Wolf and Jolion), which gives credit for a word found in pieces, and for several found as one."""

from dataclasses import dataclass

import numpy as np

from stc.core.arrays import Array
from stc.score.counts import Counts
from stc.score.detection import Overlaps

_SPLIT_CREDIT = 0.8


@dataclass(frozen=True, slots=True)
class DetEval:
    recall: float  # share of a label's area that must be covered
    precision: float  # share of a word's area that must be on labels
    dont_care: float  # a word with more than this share in one don't-care is dropped
    merge_recall: float  # each label of a merge must be covered this much
    merge_credit: float
    total_text: bool

    def __call__(self, overlaps: Overlaps) -> Counts:
        kept = np.ix_(overlaps.cared, overlaps.counted(overlaps.cared, self.dont_care))
        areas = overlaps.label_areas, overlaps.word_areas
        recall, precision = ((overlaps.shared / np.maximum(area, 1e-9))[kept] for area in areas)
        if self.total_text:  # its script rounds, which moves the borderline cases
            recall, precision = recall.round(2), precision.round(2)
        pairs = self._one_to_one(recall, precision)
        labels, words = pairs.sum(1) == 0, pairs.sum(0) == 0  # still unmatched
        recalled = precise = float(pairs.sum())
        for i in np.flatnonzero(labels & ((recall > 0).sum(1) > 1)):
            pieces = words & (precision[i] >= self.precision)
            if round(recall[i, pieces].sum(), 4) >= self.recall:
                credit = _SPLIT_CREDIT if pieces.sum() > 1 else 1
                recalled, precise = recalled + credit, precise + credit * pieces.sum()
                labels[i], words[pieces] = False, False
        for j in np.flatnonzero(words & ((precision > 0).sum(0) > 1)):
            parts = labels & (recall[:, j] >= self.merge_recall)
            enough = parts.sum() > 1 or (recall[parts, j] >= self.recall).all()
            if enough and round(precision[parts, j].sum(), 4) >= self.precision:
                credit = self.merge_credit if parts.sum() > 1 else 1
                recalled, precise = recalled + credit * parts.sum(), precise + credit
                labels[parts] = False
        return Counts(float(recalled), len(words), len(labels), float(precise - recalled))

    def _one_to_one(self, recall: Array, precision: Array) -> Array:
        if self.total_text:
            return _alone(recall > self.recall) & _alone(precision > self.precision)
        # The script's test of the centres' distance is left out: boxes that overlap always pass it.
        return _alone(recall > 0) & (recall >= self.recall) & (precision >= self.precision)


def _alone(marks: Array) -> Array:
    """The marks that share neither their row nor their column with another."""
    return marks & (marks.sum(0) == 1) & (marks.sum(1) == 1)[:, None]


ICDAR_2013 = DetEval(recall=0.8, precision=0.4, dont_care=0.4, merge_recall=0.8, merge_credit=1, total_text=False)
TOTAL_TEXT = DetEval(recall=0.7, precision=0.6, dont_care=0.5, merge_recall=0.6, merge_credit=0.8, total_text=True)
