"""Scores for readings of crops, each with a 95% interval."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import Any

from rapidfuzz.distance import Levenshtein

from stc.text.folding import folded_match

_Z = 1.959964


@dataclass(slots=True)
class _Ratio:
    """A ratio of sums, with the delta method's interval."""

    n: int = 0
    a: float = 0
    b: float = 0
    aa: float = 0
    ab: float = 0
    bb: float = 0

    def add(self, a: float, b: float) -> None:
        self.n, self.a, self.b = self.n + 1, self.a + a, self.b + b
        self.aa, self.ab, self.bb = self.aa + a * a, self.ab + a * b, self.bb + b * b

    def merge(self, other: _Ratio) -> None:
        for field in fields(self):
            setattr(self, field.name, getattr(self, field.name) + getattr(other, field.name))

    @property
    def value(self) -> float:
        return self.a / max(self.b, 1)

    def interval(self, most: float) -> list[float]:
        if self.n < 2:
            return [0, max(1, self.value)]
        squares = max(self.aa - 2 * self.value * self.ab + self.value**2 * self.bb, 0)
        reach = _Z * math.sqrt(squares * self.n / (self.n - 1)) / max(self.b, 1)
        return [max(self.value - reach, 0), min(self.value + reach, most)]


def wilson(right: int, count: int) -> list[float]:
    centre, reach = right + _Z**2 / 2, _Z * math.sqrt(right * (count - right) / count + _Z**2 / 4)
    return [max((centre - reach) / (count + _Z**2), 0), min((centre + reach) / (count + _Z**2), 1)]


class CropScore:
    """A running score. A reading of None is a missing prediction, which is wrong even for an empty label."""

    def __init__(self, pairs: Iterable[tuple[str, str | None]] = ()) -> None:
        self.count = self._exact = self._folded = 0
        self._errors, self._distance = _Ratio(), _Ratio()
        for label, reading in pairs:
            self.add(label, reading)

    def add(self, label: str, reading: str | None) -> float:
        """Returns how wrong the reading is: its normalised distance, and 1 more if it is wrong when folded too."""
        edits = Levenshtein.distance(label, reading or "")
        self.count += 1
        self._exact += label == reading
        folded = label == reading or (reading is not None and folded_match(label, reading))
        distance = 1 if reading is None else edits / max(len(label), len(reading), 1)
        self._folded += folded
        self._errors.add(edits, len(label))
        self._distance.add(distance, 1)
        return distance + (not folded)

    def merge(self, other: CropScore) -> None:
        self.count += other.count
        self._exact += other._exact
        self._folded += other._folded
        self._errors.merge(other._errors)
        self._distance.merge(other._distance)

    def to_json(self) -> dict[str, Any]:
        """`cer` is edits over the labels' total length. `ned` is the mean of edits over the longer string's length."""
        low, high = self._distance.interval(1)
        return {
            "accuracy": self._exact / self.count,
            "folded_accuracy": self._folded / self.count,
            "cer": self._errors.value,
            "ned": self._distance.value,
            "one_minus_ned": 1 - self._distance.value,
            "count": self.count,
            "characters": int(self._errors.b),
            "intervals": {
                "accuracy": wilson(self._exact, self.count),
                "folded_accuracy": wilson(self._folded, self.count),
                "cer": self._errors.interval(math.inf),
                "ned": [low, high],
                "one_minus_ned": [1 - high, 1 - low],
            },
        }


def score_by(group: Callable[[str], str], pairs: Iterable[tuple[str, str | None]]) -> dict[str, dict[str, Any]]:
    """A score for each group of labels."""
    scores: dict[str, CropScore] = defaultdict(CropScore)
    for label, reading in pairs:
        scores[group(label)].add(label, reading)
    return {name: scores[name].to_json() for name in sorted(scores)}
