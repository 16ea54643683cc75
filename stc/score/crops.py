"""Scores for readings of crops."""

from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from stc.text.folding import folded_match


@dataclass(frozen=True, slots=True)
class CropScore:
    accuracy: float
    folded_accuracy: float
    cer: float  # edits over the labels' total length
    ned: float  # mean of edits over the longer string's length; papers report 1 - NED
    count: int


def score_crops(pairs: Sequence[tuple[str, str]]) -> CropScore:
    """Pairs of label and reading; at least one."""
    count = len(pairs)
    return CropScore(
        accuracy=sum(label == reading for label, reading in pairs) / count,
        folded_accuracy=sum(folded_match(*pair) for pair in pairs) / count,
        cer=sum(Levenshtein.distance(*pair) for pair in pairs) / max(1, sum(len(label) for label, _ in pairs)),
        ned=sum(Levenshtein.normalized_distance(*pair) for pair in pairs) / count,
        count=count,
    )
